"""Values and their use lists."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn, cast, final

from mypy_extensions import i32, i64

from qedopt.ir import opcodes as op
from qedopt.ir.names import abridged
from qedopt.ir.types import Type

if TYPE_CHECKING:
    from qedopt.ir.function import Function
    from qedopt.ir.instruction import Instruction
    from qedopt.ir.metadata import ValueMetadata


class Value:
    """Anything that can be an operand. Constants and globals are shared, and keep no list of their uses.

    Dropping a use only counts it down, so it costs the same however many there are. The list of users
    sheds its stale entries when it is next read.
    """

    def __init__(self, type: Type, name: str) -> None:
        self.type = type
        # Empty for a numbered value. The printer makes names unique.
        self.name = name
        # The first user, and from the second on a list of them all.
        self._user: Instruction | None = None
        self._users: list[Instruction] | None = None
        # Metadata that refers to this value. It follows replacements, but is no use.
        self.watchers: list[ValueMetadata] | None = None
        self.use_count: i32 = 0
        # Belongs to `Function.number_values`.
        self.number: i32 = 0
        self.is_constant = False
        # Instcombine has found nothing to do here, and neither its operands nor its having one use have changed since.
        self.is_settled = False
        # A compare or a switch has used it. Most values can so be passed over in a search for conditions.
        self.is_tested = False

    def add_user(self, user: Instruction) -> None:
        if self.is_constant:
            return
        if self._users is not None:
            self._users.append(user)
        elif self._user is None:
            self._user = user
        else:
            self._users = [self._user, user]
        self.use_count += 1
        if op.is_test(user.opcode):
            self.is_tested = True

    def drop_use(self) -> None:
        if self.is_constant:
            return
        self.use_count -= 1
        if self.use_count == 0:
            self.forget_users()
        elif self.use_count == 1:
            self.is_settled = False

    def forget_users(self) -> None:
        self.use_count = 0
        self._user = None
        self._users = None

    def users(self) -> list[Instruction]:
        """A new list with one entry for each use, oldest first."""
        entries = self._exact_users()
        if entries is not None:
            return entries.copy()
        return [] if self._user is None else [self._user]

    def user(self, index: i32) -> Instruction:
        """An entry of `users()`, with no copy of the list."""
        entries = self._users
        if entries is not None and len(entries) != self.use_count:
            entries = self._exact_users()
        return cast("Instruction", self._user) if entries is None else entries[i64(index)]

    def _exact_users(self) -> list[Instruction] | None:
        """Sheds the stale entries. With one use there is no list."""
        entries = self._users
        if entries is None or len(entries) == self.use_count:
            return entries
        # Most stale entries are erased instructions.
        users = [user for user in entries if len(user.inputs)]
        if len(users) != self.use_count:
            users = self._recounted(users)
        self._user = users[0]
        self._users = users if len(users) > 1 else None
        return self._users

    def _recounted(self, entries: list[Instruction]) -> list[Instruction]:
        """The widest user has the uses that are left over, which spares a search of a large switch or phi."""
        widest = entries[0]
        for user in entries:
            if len(user.inputs) > len(widest.inputs):
                widest = user
        users: list[Instruction] = []
        place = 0
        for user in entries:
            if user.listed:
                continue
            user.listed = True
            if user is widest:
                place = len(users)
                continue
            for operand in user.inputs:
                if operand is self:
                    users.append(user)
        for user in entries:
            user.listed = False
        return users[:place] + [widest] * (self.use_count - len(users)) + users[place:]

    def user_entry(self, index: i64) -> Instruction | None:
        """For bounded scans, with no copy: an entry of the list, which may be a former user, or None past its end."""
        entries = self._users
        if entries is None:
            return self._user if index == 0 else None
        if index > 0:
            return entries[index] if index < len(entries) else None
        # Shedding only when most entries are stale keeps the cost of each dropped use constant.
        if len(entries) > 2 * self.use_count:
            self._exact_users()
        return self._user

    def user_entries(self) -> list[Instruction] | None:
        """All that `user_entry` gives, to be read and not kept. None if that is one entry at most."""
        return self._users

    def sole_user(self) -> Instruction | None:
        """The user, if there is exactly one use."""
        if self.use_count != 1:
            return None
        if self._users is not None:
            self._exact_users()
        return self._user

    def replace_all_uses_with(self, replacement: Value) -> None:
        """Debug records follow too. For a block, phis' incoming blocks do not."""
        if replacement is self:
            return
        if replacement.type is not self.type:
            raise TypeError(f"cannot replace a value of type {self.type} by one of type {replacement.type}")
        first = self._user
        if first is not None:
            entries = self._users
            self.forget_users()
            if entries is None:
                first.redirect(self, replacement)
            else:
                for user in entries:
                    user.redirect(self, replacement)
        watchers = self.watchers
        if watchers is not None:
            self.watchers = None
            for watcher in watchers:
                if watcher.value is self:
                    watcher.point_at(replacement)

    def __str__(self) -> str:
        from qedopt.ir.printer import value_text

        return value_text(self)

    def __repr__(self) -> str:
        from qedopt.ir.printer import operand_text

        return f"<{type(self).__name__} {self.type} {operand_text(self)}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """For IPython and notebooks. Inside a list, each value gets one line."""
        printer.text(repr(self) if len(printer.stack) > 1 else abridged(str(self)))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a value cannot be copied or pickled by itself: copy or pickle its module")


def is_among(item: object, items: list[Any]) -> bool:
    """`in` by identity alone, which compiled code does several times faster."""
    for other in items:
        if other is item:
            return True
    return False


@final
class Argument(Value):
    def __init__(self, type: Type, name: str, function: Function, index: int) -> None:
        super().__init__(type, name)
        self.function = function
        self.index = index


@final
class InlineAssembly(Value):
    """A callee. `options` are the keywords before the text, such as `sideeffect`."""

    def __init__(self, type: Type, options: list[str], text: str, constraints: str) -> None:
        super().__init__(type, "")
        self.options = options
        self.text = text
        self.constraints = constraints
