; Known bits, ranges and what follows from them, with no control flow.

define void @arithmetic(i8 %x, i8 %y) {
  %low = and i8 %x, 15
  %even = shl i8 %low, 1
  %odd = add i8 %even, 1
  ;? bits(odd) == "000????1" and span(odd) == "[1,32)" and sign_bits(odd) == 3
  ;? known_bits(odd).zero == 0xE0 and known_bits(odd).one == 1
  %rest = urem i8 %x, 10
  ;? span(rest) == "[0,10)" and bits(rest) == "0000????"
  %wide = sext i8 %x to i64
  %other = sext i8 %y to i64
  %mixed = xor i64 %wide, %other
  %product = mul i64 %wide, %other
  ;? sign_bits(mixed) == 57 and sign_bits(product) == 49 and known_bits(mixed).is_unknown()
  ret void
}

define void @declared(i8 range(i8 4, 8) %x, ptr %p) {
  ;? bits(x) == "000001??"
  %loaded = load i8, ptr %p, !range !0
  ;? is_non_zero(loaded) and span(loaded) == "[-2,3)"
  %called = call range(i8 0, 2) i8 @opaque(i8 %x)
  %same = call i8 @opaque(i8 returned %x)
  ;? bits(called) == "0000000?" and span(same) == "[4,8)"
  ret void
}

define void @intrinsics(i16 %x) vscale_range(2, 8) {
  %below = call i16 @llvm.smin.i16(i16 %x, i16 255)
  %clamped = call i16 @llvm.smax.i16(i16 %below, i16 0)
  ;? known_bits(clamped).zero == 0xFF00
  %swapped = call i16 @llvm.bswap.i16(i16 %clamped)
  ;? known_bits(swapped).zero == 0xFF
  %count = call i16 @llvm.ctpop.i16(i16 %swapped)
  ;? span(count) == "[0,9)"
  %pair = call {i16, i1} @llvm.umul.with.overflow.i16(i16 %count, i16 4)
  %product = extractvalue {i16, i1} %pair, 0
  ;? span(product) == "[0,33)"
  %scale = call i16 @llvm.vscale.i16()
  ;? span(scale) == "[2,9)" and is_power_of_two(scale)
  ret void
}

define void @lanes(<2 x i8> %v, i8 %x) {
  %masked = and <2 x i8> %v, <i8 3, i8 -1>
  %first = extractelement <2 x i8> %masked, i32 0
  %second = extractelement <2 x i8> %masked, i32 1
  ;? bits(first) == "000000??" and known_bits(second).is_unknown() and bits(masked, None, 0b01) == bits(first)
  %spread = shufflevector <2 x i8> %masked, <2 x i8> poison, <3 x i32> <i32 0, i32 poison, i32 0>
  ;? span(spread) == "[0,4)"
  %whole = bitcast <2 x i8> %masked to i16
  ;? bits(whole) == "????????000000??"
  %sum = call i8 @llvm.vector.reduce.add.v3i8(<3 x i8> %spread)
  ;? bits(sum) == "0000????"
  %with_poison = or <2 x i8> %v, <i8 1, i8 poison>
  %with_undef = or <2 x i8> %v, <i8 1, i8 undef>
  ;? is_non_zero(with_poison) and not is_non_zero(with_undef)
  ret void
}

define void @freeze_hides_what_only_poison_excused(i8 %x, i8 noundef %y) {
  %a = and i8 %x, 1
  %b = and i8 %y, 1
  %frozen_a = freeze i8 %a
  %frozen_b = freeze i8 %b
  ;? known_bits(frozen_a).is_unknown() and bits(frozen_b) == "0000000?"
  ret void
}

define void @two_uses_of_undef_may_differ(i8 %x, i8 noundef %y, i8 %a, i8 %b) {
  %not_x = xor i8 %x, -1
  %not_y = xor i8 %y, -1
  %in_x = and i8 %a, %x
  %out_x = and i8 %b, %not_x
  %in_y = and i8 %a, %y
  %out_y = and i8 %b, %not_y
  ;? no_common_bits(in_y, out_y) and not no_common_bits(in_x, out_x) and not no_common_bits(in_y, out_x)
  %next_x = add i8 %x, 1
  %next_y = add i8 %y, 1
  ;? never_equal(y, next_y) and not never_equal(x, next_x) and never_equal(x, next_x, same_undef=True)
  %square_x = mul nsw i8 %x, %x
  %square_y = mul nsw i8 %y, %y
  ;? bits(square_y) == "0?????0?" and known_bits(square_x).is_unknown()
  %x_is_small = icmp ult i8 %x, 4
  %y_is_small = icmp ult i8 %y, 4
  %small_x = select i1 %x_is_small, i8 %x, i8 0
  %small_y = select i1 %y_is_small, i8 %y, i8 0
  ;? span(small_y) == "[0,4)" and span(small_x) == "full-set"
  %test = icmp ult i8 %small_x, 9
  ;? answer(test) is None and answer(test, same_undef=True) is True
  ret void
}

define void @powers_of_two(i8 noundef %x, i8 %n) {
  %one = shl i8 1, %n
  %four = shl i8 4, %n
  %kept = shl nuw i8 4, %n
  ;? is_power_of_two(one) and is_power_of_two(kept) and not is_power_of_two(four)
  ;? is_power_of_two(four, or_zero=True)
  %negated = sub i8 0, %x
  %lowest = and i8 %x, %negated
  %three = shl nuw i8 3, %n
  ;? is_power_of_two(lowest, or_zero=True) and not is_power_of_two(three, or_zero=True)
  ret void
}

define void @overflow(i4 %a, i4 %b, i8 noundef %x) {
  %u = zext i4 %a to i8
  %v = zext i4 %b to i8
  %s = sext i4 %a to i8
  %large = or i8 %x, 128
  %part = and i8 %x, %u
  ;? cannot_overflow(ADD, u, v, False) and cannot_overflow(ADD, u, s, True) and not cannot_overflow(ADD, u, s, False)
  ;? cannot_overflow(MUL, u, v, False) and cannot_overflow(MUL, s, s, True) and not cannot_overflow(MUL, u, v, True)
  ;? cannot_overflow(SUB, u, v, True) and cannot_overflow(SUB, x, part, False) and not cannot_overflow(SUB, u, v, False)
  ;? overflows(ADD, large, large, False) is True and overflows(ADD, x, u, True) is None
  ret void
}

define void @orderings(i8 noundef %x, i8 noundef %y) {
  %rest = urem i8 %x, %y
  %more = add nsw i8 %x, 1
  %wrapping = add i8 %x, 1
  %wide_x = sext i8 %x to i16
  %wide_more = sext i8 %more to i16
  ;? decide_icmp(ult, rest, y) is True and decide_icmp(slt, rest, y) is None
  ;? decide_icmp(sle, more, x) is False and decide_icmp(sle, wrapping, x) is None
  ;? decide_icmp(slt, wide_x, wide_more) is True
  ret void
}

define void @implications(i8 noundef %x, i8 noundef %y, i1 noundef %c) {
  %below_5 = icmp ult i8 %x, 5
  %below_9 = icmp slt i8 %x, 9
  %is_7 = icmp eq i8 7, %x
  ;? implied_condition(below_5, below_9) is True and implied_condition(below_9, below_5) is None
  ;? implied_condition(below_5, is_7) is False and implied_condition(below_9, below_5, False) is False
  %next = add nuw i8 %x, 1
  %next_fits = icmp ult i8 %next, %y
  %fits = icmp ugt i8 %y, %x
  %signed_fits = icmp slt i8 %x, %y
  %alike_fits = icmp samesign ult i8 %x, %y
  ;? implied_condition(next_fits, fits) is True and implied_condition(fits, next_fits) is None
  ;? implied_condition(fits, signed_fits) is None and implied_condition(alike_fits, signed_fits) is True
  %both = select i1 %c, i1 %below_5, i1 false
  %either = or i1 %c, %below_9
  ;? implied_condition(both, below_9) is True and implied_condition(both, below_9, False) is None
  ;? implied_condition(below_5, either) is True and implied_condition(is_7, both) is False
  ret void
}

define i8 @demands(i32 %x, i32 %y, i32 %z, <4 x i8> %v, <4 x i8> %d) {
  %shifted = lshr i32 %x, 8
  %sum = add i32 %shifted, %y
  %checked = add nsw i32 %z, 1
  %mixed = xor i32 %sum, %checked
  %byte = trunc i32 %mixed to i8
  ;? demanded_bits(x) == 0xFF00 and demanded_bits(y) == 0xFF and demanded_bits(z) == 0xFFFFFFFF
  %quotient = udiv <4 x i8> %v, %d
  %turned = shufflevector <4 x i8> %quotient, <4 x i8> poison, <2 x i32> <i32 3, i32 2>
  %lane = extractelement <2 x i8> %turned, i32 1
  ;? demanded_lanes(v) == 0b0100 and demanded_lanes(d) == 0b1111
  %result = add i8 %byte, %lane
  ret i8 %result
}

declare i8 @opaque(i8)

!0 = !{i8 -2, i8 0, i8 1, i8 3}
