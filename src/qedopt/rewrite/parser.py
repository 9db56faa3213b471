"""Parses rules. `inference` then gives them types."""

from __future__ import annotations

from typing import Final, NoReturn, final

from librt.vecs import append, vec

from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import FP_CLASSES
from qedopt.rewrite import operations, syntax, tokens, vocabulary
from qedopt.rewrite.inference import complete
from qedopt.rewrite.syntax import FlagTerm, Node, Rule
from qedopt.rewrite.tokens import RuleFile, Token

_MAX_NESTING: Final = 60
_MAX_TOKENS: Final = 600
_MAX_CHOICES: Final = 1000
_SHORTHANDS: Final = {"not": op.XOR, "neg": op.SUB}
_RESERVED: Final = ["if", "for", "in", "to", "oneuse"]


def parse_rules(file: RuleFile) -> list[Rule]:
    """Raises SourceError."""
    rules: list[Rule] = []
    names: set[str] = set()
    for written in tokens.split_rules(tokens.tokenize(file, 0, len(file.source))):
        header = _Header(file, written)
        if header.name in names:
            file.fail(f"there is already a rule called '{header.name}'", written[0].start)
        names.add(header.name)
        rules += [header.rule(choice) for choice in range(header.choices)]
    return rules


def parse_pattern(file: RuleFile) -> list[Rule]:
    """`PATTERN` or `PATTERN if CONDITION`, as rules whose result is poison."""
    written = tokens.tokenize(file, 0, len(file.source))
    texts = [token.text for token in written]
    if not written or "=>" in texts:
        file.fail("expected a pattern, with no '=>'", written[texts.index("=>")].start if written else 0)
    cut = texts.index("if") if "if" in texts else len(texts)
    end = written[max(cut - 1, 0)].end
    result = [Token(tokens.MARK, "=>", end, end, -1), Token(tokens.WORD, "poison", end, end, -1)]
    header = _Header(file, written[:cut] + result + written[cut:])
    return [header.rule(choice) for choice in range(header.choices)]


class _Cursor:
    def __init__(self, file: RuleFile, written: list[Token], end: int) -> None:
        self.file = file
        self.tokens = [*written, Token(tokens.END, "", end, end, -1), Token(tokens.END, "", end, end, -1)]
        self.index = 0

    @property
    def token(self) -> Token:
        return self.tokens[self.index]

    def fail(self, message: str) -> NoReturn:
        self.file.fail(message, self.token.start)

    def take(self, text: str) -> bool:
        if self.token.text != text:
            return False
        self.index += 1
        return True

    def expect(self, text: str) -> None:
        if not self.take(text):
            self.fail(f"expected '{text}'")

    def word(self) -> str:
        if self.token.kind != tokens.WORD:
            self.fail("expected a name")
        self.index += 1
        return self.tokens[self.index - 1].text


@final
class _Header(_Cursor):
    """`name: for A in a|b, (B, C) in (c, d)|(e, f):`. Its variables stand for tokens."""

    def __init__(self, file: RuleFile, written: list[Token]) -> None:
        super().__init__(file, written, written[-1].end)
        self.name = "rule"
        self.variables: list[list[str]] = []
        self.options: list[list[list[list[Token]]]] = []
        self.choices = 1
        if self.tokens[1].text == ":":
            self.name = self.word()
            self.index += 1
        if self.take("for"):
            self._clause()
            while self.take(","):
                self._clause()
            self.expect(":")

    def _clause(self) -> None:
        is_tuple = self.take("(")
        names = [self.word()]
        while is_tuple and not self.take(")"):
            self.expect(",")
            names.append(self.word())
        self.expect("in")
        options: list[list[list[Token]]] = []
        while not options or self.take("|"):
            option: list[list[Token]] = []
            for position in range(len(names)):
                if is_tuple:
                    self.expect("," if position else "(")
                option.append(self._replacement([",", ")"] if is_tuple else [",", "|", ":"]))
            if is_tuple:
                self.expect(")")
            options.append(option)
        self.variables.append(names)
        self.options.append(options)
        self.choices *= len(options)
        if self.choices > _MAX_CHOICES:
            self.fail(f"a rule can stand for at most {_MAX_CHOICES} others")

    def _replacement(self, stops: list[str]) -> list[Token]:
        start = self.index
        depth = 0
        while depth or self.token.text not in stops:
            if self.token.kind == tokens.END:
                self.fail(f"expected '{stops[-1]}'")
            depth += 1 if self.token.text == "(" else -1 if self.token.text == ")" else 0
            self.index += 1
        return self.tokens[start : self.index]

    def rule(self, choice: int) -> Rule:
        chosen: dict[str, list[Token]] = {}
        rest = self.choices
        for names, options in zip(self.variables, self.options, strict=True):
            rest //= len(options)
            chosen.update(zip(names, options[choice // rest % len(options)], strict=True))
        body: list[Token] = []
        for token in self.tokens[self.index : -2]:
            replacement = chosen.get(token.text)
            if replacement is None:
                body.append(token)
            else:
                body += [Token(new.kind, new.text, token.start, token.end, -1) for new in replacement]
        if len(body) > _MAX_TOKENS:
            self.fail(f"a rule can have at most {_MAX_TOKENS} tokens")
        rule = _Body(self.file, body, self.tokens[-1].end).rule(self.name)
        rule.start = self.tokens[0].start
        rule.end = self.tokens[-1].end
        rule.choice = choice
        rule.choice_text = ", ".join([f"{name} = {' '.join([t.text for t in new])}" for name, new in chosen.items()])
        return rule


def _integer(number: int, position: int) -> Node:
    node = Node(syntax.INTEGER, str(number), position)
    node.number = number
    return node


def _function(code: int, children: list[Node], position: int) -> Node:
    node = Node(syntax.FUNCTION, vocabulary.ENTRIES[code][0], position)
    node.operation = code
    node.children = vec[Node](children)
    return node


@final
class _Body(_Cursor):
    """`PATTERN => RESULT if CONDITION`."""

    def __init__(self, file: RuleFile, written: list[Token], end: int) -> None:
        super().__init__(file, written, end)
        self.depth = 0
        self.in_pattern = True
        # The operations of the pattern that have `nsw?` or `$f`, and the terms of the result that ask for them.
        self.flag_sources: dict[str, list[Node]] = {}
        self.flag_uses: list[tuple[FlagTerm, list[Node]]] = []

    def rule(self, name: str) -> Rule:
        pattern = self.expression(0)
        self.expect("=>")
        self.in_pattern = False
        result = self.expression(0)
        condition = self.expression(0) if self.take("if") else None
        if self.token.kind != tokens.END:
            self.fail("expected 'if' or the end of the rule" if condition is None else "expected the end of the rule")
        rule = Rule(name, self.file, pattern, result, condition)
        complete(rule)
        for term, sources in self.flag_uses:
            term.slots = [source.slot for source in sources]
        return rule

    def expression(self, level: int) -> Node:
        left = self.unary()
        while vocabulary.PRECEDENCE.get(self.token.text, -1) >= level:
            mark = self.token
            self.index += 1
            operands = [left, self.expression(vocabulary.PRECEDENCE[mark.text] + 1)]
            left = _function(vocabulary.BY_NAME.get(mark.text, vocabulary.COMPARE), operands, mark.start)
            if left.operation == vocabulary.COMPARE:
                left.name = mark.text
                left.number = predicates.ICMP_BY_NAME[vocabulary.COMPARES[mark.text]]
        return left

    def unary(self) -> Node:
        self.depth += 1
        if self.depth > _MAX_NESTING:
            self.fail(f"nested more than {_MAX_NESTING} levels deep")
        mark = self.token
        if self.take("-"):
            node = self.unary()
            if node.kind == syntax.INTEGER:
                node.number = -node.number
                node.name = str(node.number)
            elif node.kind == syntax.FLOAT:
                node.name = node.name[1:] if node.name.startswith("-") else "-" + node.name
            else:
                node = _function(vocabulary.NEGATE, [node], mark.start)
        elif self.take("~") or self.take("!"):
            node = _function(vocabulary.BY_NAME[mark.text], [self.unary()], mark.start)
        else:
            node = self.primary()
            if self.take(":"):
                self.annotate(node)
        self.depth -= 1
        return node

    def annotate(self, node: Node) -> None:
        if self.take("type"):
            self.expect("(")
            node.same_type_as = self.variable()
            self.expect(")")
        else:
            node.annotation = self.word()

    def primary(self) -> Node:
        token = self.token
        text = token.text
        if self.take("("):
            node = self.expression(0)
            self.expect(")")
            return node
        if token.kind == tokens.NUMBER:
            return self.number()
        if token.kind != tokens.WORD:
            self.fail("expected a value, a constant or an operation")
        if self.in_pattern and self.take("oneuse"):
            node = self.unary()
            if node.kind != syntax.OPERATION:
                self.file.fail("'oneuse' must stand before an operation", token.start)
            node.one_use = True
            return node
        following = self.tokens[self.index + 1]
        is_operation = text in _SHORTHANDS or operations.lookup(text) != 0
        # `zext(C)` is worked out while matching; `zext (add x, y)` is an instruction.
        if text in vocabulary.BY_NAME and following.text == "(" and not is_operation:
            if vocabulary.gives_predicate(vocabulary.BY_NAME[text]):
                self.fail(f"'{text}' gives a predicate, which is not a value or a condition")
            return self.call()
        if text in vocabulary.BY_NAME and following.text == "(" and self.opens_constants():
            return self.call()
        if is_operation:
            return self.operation()
        return self.leaf()

    def opens_constants(self) -> bool:
        """Is the next token a parenthesis with no space before it, and with only constants inside?"""
        index = self.index + 1
        if self.file.source[self.tokens[index].start - 1] <= ord(" "):
            return False
        depth = 1
        while depth and self.tokens[index].kind != tokens.END:
            index += 1
            token = self.tokens[index]
            depth += 1 if token.text == "(" else -1 if token.text == ")" else 0
            if token.text in ("width", "type") and self.tokens[index + 1].text == "(":
                index = min(index + 3, len(self.tokens) - 2)
            elif self.tokens[index - 1].text == ":":
                continue
            elif token.kind == tokens.WORD and token.text[0].islower() and token.text not in vocabulary.BY_NAME:
                return False
        return True

    def number(self) -> Node:
        token = self.token
        text = token.text
        digits = text.removeprefix("0x")
        if "." in text:
            node = Node(syntax.FLOAT, text, token.start)
        elif 0 < len(digits) < 200 and (
            text.isdigit() or (digits != text and not digits.strip("0123456789abcdefABCDEF"))
        ):
            node = _integer(int(digits, 10 if digits == text else 16), token.start)
        else:
            self.fail("this is not a number")
        self.index += 1
        return node

    def leaf(self) -> Node:
        token = self.token
        text = token.text
        if self.take("true") or self.take("false"):
            node = _integer(1 if text == "true" else 0, token.start)
            node.annotation = "i1"
            return node
        if self.take("inf") or self.take("nan"):
            return Node(syntax.FLOAT, text, token.start)
        if self.take("undef") or self.take("poison") or self.take("null"):
            return Node(syntax.KEYWORD, text, token.start)
        if self.take("width") or self.take("INT_MIN") or self.take("INT_MAX"):
            return _function(vocabulary.WIDTH if text == "width" else vocabulary.BY_NAME[text], [], token.start)
        node = self.variable()
        following = self.token
        if following.text == "(" or (following.kind != tokens.MARK and following.text not in ("", "if", "to")):
            self.file.fail(f"there is no operation or function '{text}'", token.start)
        if self.in_pattern and node.kind == syntax.VALUE and self.take("@"):
            node = self.primary()
            if node.kind != syntax.OPERATION or node.alias:
                self.file.fail("expected an operation after '@'", following.end)
            node.alias = text
        return node

    def variable(self) -> Node:
        token = self.token
        if token.text in _RESERVED or not (token.text[:1].islower() or token.text.startswith("C")):
            self.fail("expected a value, whose name is in lower case, or a constant, whose name starts with C")
        return Node(syntax.CONSTANT if token.text[0] == "C" else syntax.VALUE, self.word(), token.start)

    def call(self) -> Node:
        start = self.token.start
        code = vocabulary.BY_NAME[self.word()]
        self.expect("(")
        children: list[Node] = []
        for parameter in vocabulary.parameters(code):
            if children:
                self.expect(",")
            if parameter == "p":
                children.append(self.predicate())
            else:
                children.append(self.classes() if parameter == "k" else self.expression(0))
        self.expect(")")
        return _function(code, children, start)

    def classes(self) -> Node:
        node = Node(syntax.CLASSES, "", self.token.start)
        while not node.number or self.take("|"):
            if self.token.text not in FP_CLASSES:
                self.fail(f"expected one of {', '.join(FP_CLASSES)}")
            node.number |= FP_CLASSES[self.word()]
        return node

    def predicate(self) -> Node:
        token = self.token
        self.depth += 1
        code = vocabulary.BY_NAME.get(token.text, 0)
        if vocabulary.gives_predicate(code) and self.depth < _MAX_NESTING:
            node = self.call()
        elif token.text[:1].isupper() and token.text[0] != "C":
            node = Node(syntax.PREDICATE_VARIABLE, self.word(), token.start)
        else:
            # `inference` settles which kind `ult` is.
            number = predicates.ICMP_BY_NAME.get(token.text, predicates.FCMP_BY_NAME.get(token.text, -1))
            if number < 0:
                self.fail("expected a predicate")
            node = Node(syntax.PREDICATE, self.word(), token.start)
            node.number = number
        self.depth -= 1
        return node

    def operation(self) -> Node:
        start = self.token.start
        name = self.word()
        operation = _SHORTHANDS.get(name) or operations.lookup(name)
        node = Node(syntax.OPERATION, operations.name_of(operation), start)
        node.operation = operation
        self.flags(node)
        if operation == op.ICMP or operation == op.FCMP:
            node.predicate = self.predicate()
        operands: list[Node] = []
        for index in range(1 if name in _SHORTHANDS else len(operations.signature(operation)) - 1):
            if index:
                self.expect(",")
            is_classes = operation == intrinsics.IS_FPCLASS and index == 1 and self.token.text in FP_CLASSES
            operands.append(_integer(self.classes().number, start) if is_classes else self.expression(0))
        if name in _SHORTHANDS:
            operands.insert(1 if name == "not" else 0, _integer(-1 if name == "not" else 0, start))
        node.children = vec[Node](operands)
        if self.take("to"):
            self.annotate(node)
        return node

    def flags(self, node: Node) -> None:
        allowed = fl.allowed(op.CALL if node.operation >= intrinsics.FIRST else int(node.operation))
        while True:
            start = self.token.start
            forbidden = self.token.text == "!" and self.tokens[self.index + 1].text in fl.BY_NAME
            if forbidden:
                self.index += 1
            if self.take("$"):
                mask = allowed
                keys = ["$" + self.word()]
                while self.take("&"):
                    self.expect("$")
                    keys.append("$" + self.word())
            elif self.token.text in fl.BY_NAME:
                name = self.word()
                mask = fl.BY_NAME[name]
                if mask & ~allowed:
                    self.file.fail(f"'{node.name}' cannot have the flag '{name}'", start)
                keys = [name + "?"] if self.take("?") else []
            else:
                return
            if self.in_pattern:
                self.match_flag(node, mask, keys, forbidden)
            elif forbidden:
                self.file.fail("a new instruction has only the flags that are written", start)
            else:
                self.give_flag(node, mask, keys, start)

    def match_flag(self, node: Node, mask: int, keys: list[str], forbidden: bool) -> None:
        for key in keys:
            self.flag_sources.setdefault(key, []).append(node)
        if forbidden:
            node.forbidden_flags |= mask
        elif not keys:
            node.required_flags |= mask

    def give_flag(self, node: Node, mask: int, keys: list[str], start: int) -> None:
        sources: list[Node] = []
        for key in keys:
            if key not in self.flag_sources:
                self.file.fail(f"the pattern has no '{key}'", start)
            sources += self.flag_sources[key]
        term = FlagTerm(mask, [], None)
        if self.take("["):
            term.condition = self.expression(0)
            self.expect("]")
        node.flag_terms = append(node.flag_terms, term)
        self.flag_uses.append((term, sources))
