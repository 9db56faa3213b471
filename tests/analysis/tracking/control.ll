; Branches, assumptions and loops. A block's name stands for its terminator.

define void @branches(i8 %x, i8 %y, i1 %c) {
entry:
  %small = icmp ult i8 %x, 16
  %both = and i1 %small, %c
  br i1 %both, label %taken, label %join
taken:
  %sum = add i8 %x, 1
  %again = icmp slt i8 %x, 20
  ;? span(x, taken) == "[0,16)" and span(sum) == "[1,17)" and implied_by_branches(again, again) is True
  %less = icmp ult i8 %y, %x
  br i1 %less, label %inner, label %join
inner:
  ;? span(y, inner) == "[0,15)" and never_equal(x, y, inner) and cannot_overflow(SUB, x, y, False, inner)
  ;? is_non_zero(x, inner) and not is_non_zero(x, taken)
  br label %join
join:
  ;? span(x, join) == span(x, entry) == span(x) == "full-set"
  ret void
}

define void @one_block_on_both_edges(i8 %x) {
entry:
  %small = icmp ult i8 %x, 16
  br i1 %small, label %next, label %next
next:
  %same = phi i8 [ %x, %entry ], [ %x, %entry ]
  ;? span(x, next) == span(same) == "full-set"
  ret void
}

define void @switches(i8 %x) {
entry:
  switch i8 %x, label %rest [ i8 0, label %shared
                              i8 1, label %shared
                              i8 5, label %five ]
five:
  ;? bits(x, five) == "00000101"
  ret void
shared:
  ;? constant_range(x, shared).contains(0) and constant_range(x, shared).contains(1)
  ret void
rest:
  ;? is_non_zero(x, rest) and not is_non_zero(x, shared)
  ret void
}

define void @assumptions(i8 %x) {
entry:
  %early = add i8 %x, 0
  call void @may_not_return()
  %late = add i8 %x, 0
  %low = and i8 %x, 3
  %aligned = icmp eq i8 %low, 0
  call void @llvm.assume(i1 %aligned)
  ;? bits(x, entry) == bits(late) == "??????00" and known_bits(early).is_unknown()
  ;? answer(aligned) is None and bits(low) == "000000??"
  ret void
}

define void @loops(i8 %n) {
entry:
  br label %loop
loop:
  %up = phi i8 [ 0, %entry ], [ %next, %loop ]
  %wraps = phi i8 [ 1, %entry ], [ %wrapped, %loop ]
  %twin = phi i8 [ 2, %entry ], [ %twin_next, %loop ]
  %bit = phi i8 [ 64, %entry ], [ %halved, %loop ]
  %next = add nsw i8 %up, 2
  %wrapped = add i8 %wraps, 4
  %twin_next = add i8 %twin, 4
  %halved = lshr i8 %bit, 1
  %more = icmp ult i8 %next, 50
  br i1 %more, label %loop, label %exit
exit:
  ;? bits(up) == "00?????0" and span(up) == "[0,50)" and bits(wraps) == "??????01"
  ;? is_power_of_two(bit, or_zero=True) and not is_power_of_two(bit) and span(bit) == "[0,65)"
  ;? never_equal(wraps, twin) and never_undef_or_poison(wraps) and never_undef(up)
  ret void
}

define void @a_fact_about_this_round_says_nothing_of_the_last(ptr %p) {
entry:
  br label %loop
loop:
  %previous = phi i8 [ 0, %entry ], [ %current, %loop ]
  %current = load i8, ptr %p
  %is_zero = icmp eq i8 %current, 0
  br i1 %is_zero, label %exit, label %loop
exit:
  ;? span(current, exit) == "[0,1)" and span(previous, exit) == "full-set"
  ret void
}

define void @dead_code_may_refer_to_itself() {
entry:
  ret void
dead:
  %x = add i8 %x, 1
  %p = getelementptr i8, ptr %p, i64 1
  %c = icmp eq i8 %x, 0
  ;? known_bits(x).is_unknown() and answer(c) is None and not is_dereferenceable(p, 1) and demanded_bits(x) == 255
  br i1 %c, label %dead, label %dead
}

define void @poison(i8 %x, i8 noundef %y, i8 %z) {
entry:
  %plain = add i8 %y, 1
  %flagged = add nsw i8 %y, 1
  %shifted = shl i8 1, %y
  ;? never_poison(plain) and not never_poison(flagged) and not never_poison(shifted) and never_undef(flagged)
  %odd = and i8 %x, 1
  %test = icmp eq i8 %odd, 0
  %chosen = select i1 %test, i8 %z, i8 0
  ;? implies_poison(odd, chosen) and implies_poison(test, x) and not implies_poison(z, chosen)
  br i1 %test, label %taken, label %other
taken:
  ;? never_poison(x, taken) and not never_poison(x) and not never_undef(x, taken) and never_undef(test, taken)
  ret void
other:
  ret void
}

define void @division(i8 noundef %x, i8 %y) {
entry:
  %by_three = sdiv i8 %y, 3
  %by_minus_one = sdiv i8 %y, -1
  %odd = or i8 %y, 1
  %by_odd = udiv i8 %x, %odd
  ;? is_safe_to_speculate(by_three) and not is_safe_to_speculate(by_minus_one)
  ;? not is_safe_to_speculate(by_odd, by_odd)
  %is_zero = icmp eq i8 %x, 0
  br i1 %is_zero, label %exit, label %guarded
guarded:
  br label %inner
inner:
  %unsigned = udiv i8 %y, %x
  %signed = sdiv i8 %y, %x
  ;? is_safe_to_speculate(unsigned, guarded) and not is_safe_to_speculate(signed, guarded)
  ;? not is_safe_to_speculate(unsigned, entry) and not is_safe_to_speculate(unsigned)
  br label %exit
exit:
  ret void
}

declare void @may_not_return()
