; Poison, undef and control flow. test_interpreter.py reads the `=>` lines.

declare void @throw(i32)
declare i32 @personality(...)

; => poison
define i8 @overflow() { %r = add nsw i8 127, 1  %s = and i8 %r, 0  ret i8 %s }
; => 3
define i8 @select_hides_poison() { %r = select i1 true, i8 3, i8 poison  ret i8 %r }
; => poison
define float @select_nnan() { %r = select nnan i1 true, float 0x7FF8000000000000, float 1.0  ret float %r }
; => <2, poison>
define <2 x i8> @lanes() { %r = shl <2 x i8> splat (i8 1), <i8 1, i8 8>  ret <2 x i8> %r }
; => <poison, 1027>
define <2 x i16> @bitcast() { %r = bitcast <4 x i8> <i8 1, i8 poison, i8 3, i8 4> to <2 x i16>  ret <2 x i16> %r }
; => { -56, true }
define {i8, i1} @pair() { %r = call {i8, i1} @llvm.sadd.with.overflow(i8 100, i8 100)  ret {i8, i1} %r }
; => undefined: division by zero
define i8 @poison_over_zero() { %r = udiv i8 poison, 0  ret i8 %r }
; => undefined: divisor is poison
define i8 @over_poison() { %r = urem i8 1, poison  ret i8 %r }
; => undefined: may be zero
define i8 @over_undef() { %r = urem i8 1, undef  ret i8 %r }
; => undefined: overflows
define i8 @least_over_minus_one() { %r = srem i8 -128, -1  ret i8 %r }
; => undefined: may overflow
define i8 @poison_over_minus_one() { %r = sdiv i8 poison, -1  ret i8 %r }
; => poison
define i8 @poison_over_two() { %r = sdiv i8 poison, 2  ret i8 %r }
; => 5
define i8 @bit_field() { %a = and i8 undef, -16  %b = or i8 %a, 5  %r = and i8 %b, 15  ret i8 %r }
; => 0x1 with the bits 0xf0 undef
define i8 @some_bits_undef() { %a = shl i8 undef, 4  %r = xor i8 %a, 1  ret i8 %r }
; => true
define i1 @settled_compare() { %a = lshr i8 undef, 1  %r = icmp sge i8 %a, 0  ret i1 %r }
; => undef
define i1 @open_compare() { %a = lshr i8 undef, 1  %r = icmp sgt i8 %a, 0  ret i1 %r }
; => ? 0
define i8 @frozen() { %a = freeze i8 undef  %r = sub i8 %a, %a  ret i8 %r }
; => undefined: the branch condition is undef
define void @branch_on_undef() { %c = icmp eq i8 undef, 3  br i1 %c, label %a, label %a  a: ret void }
; => undefined: switched on is poison
define void @switch_on_poison() { switch i8 poison, label %a []  a: ret void }
; => undefined: unreachable
define void @unreachable() { unreachable }
; => undefined: assumption is false
define void @assumption() { call void @llvm.assume(i1 false)  ret void }
; => undefined: nonnull
define void @bundle() { call void @llvm.assume(i1 true) ["nonnull"(ptr null)]  ret void }
; => exited: trapped
define void @trap() { call void @llvm.trap()  unreachable }
; => out of steps
define void @forever() { br label %a  a: br label %a }
; => unsupported: ppc_fp128
define ppc_fp128 @double_double() { %r = fneg ppc_fp128 zeroinitializer  ret ppc_fp128 %r }
; => unsupported: too large
define i8 @huge() { %r = extractvalue [9999999999 x i8] zeroinitializer, 1  ret i8 %r }
; => unsupported: too large
define i8 @many_steps() { %v = call <2000000 x i8> @llvm.stepvector()  ret i8 0 }
; => -0e+00
define float @flushed_input() "denormal-fp-math"="ieee,preserve-sign" {
  %r = fmul float 0xB6A0000000000000, 0x4700000000000000
  ret float %r
}

; => 2
define i8 @phis_move_together() {
entry:
  br label %loop
loop:
  %a = phi i8 [1, %entry], [%b, %loop]
  %b = phi i8 [2, %entry], [%a, %loop]
  %first = phi i1 [true, %entry], [false, %loop]
  br i1 %first, label %loop, label %out
out:
  ret i8 %a
}

define i8 @digit(i8 range(i8 0, 10) %x) { ret i8 %x }
define noundef i8 @defined(i8 %x) { ret i8 %x }
define void @stays() noreturn { ret void }
; => 9
define i8 @in_range() { %r = call i8 @digit(i8 9)  ret i8 %r }
; => poison
define i8 @out_of_range() { %r = call i8 @digit(i8 10)  ret i8 %r }
; => poison
define i8 @result_range() { %r = call range(i8 -3, 2) i8 @digit(i8 2)  ret i8 %r }
; => undefined: argument 1 breaks its range
define i8 @range_and_noundef_apart() { %r = call i8 @digit(i8 noundef 10)  ret i8 %r }
; => undefined: the result is undef
define i8 @undef_result() { %r = call i8 @defined(i8 undef)  ret i8 %r }
; => poison
define nofpclass(nzero) float @class() { ret float -0.0 }
; => undefined: noreturn
define void @returns() { call void @stays()  ret void }
; => undefined: calling convention
define i8 @convention() { %r = call fastcc i8 @digit(i8 1)  ret i8 %r }
; => undefined: callee is null
define void @null_callee() { call void null()  ret void }

; => unwound
define void @rethrows() personality ptr @personality {
  invoke void @throw(i32 7) to label %done unwind label %pad
pad:
  %exception = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %exception
done:
  ret void
}

; => 7
define i32 @catches() personality ptr @personality {
  invoke void @rethrows() to label %done unwind label %pad
pad:
  %exception = landingpad {ptr, i32} catch ptr null
  %selector = extractvalue {ptr, i32} %exception, 1
  ret i32 %selector
done:
  ret i32 0
}

; => undefined: nounwind
define void @must_not_throw() nounwind { call void @rethrows()  ret void }
