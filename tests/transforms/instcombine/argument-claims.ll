; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; What a call claims of an argument need not hold of the one that a fold puts in its place.

; CHECK-LABEL: @swapped_phis(
; CHECK: call i8 @llvm.umin.i8(i8 %a, i8 %b)
define i8 @swapped_phis(i1 %c, i8 %a, i8 %b) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %first = phi i8 [ %a, %entry ], [ %b, %arm ]
  %second = phi i8 [ %b, %entry ], [ %a, %arm ]
  %r = call i8 @llvm.umin.i8(i8 range(i8 1, 0) %first, i8 %second)
  ret i8 %r
}

; CHECK-LABEL: @bits_that_are_shifted_out(
; CHECK: call i8 @llvm.fshl.i8(i8 %x, i8 %y, i8 4)
define i8 @bits_that_are_shifted_out(i8 %x, i8 %y) {
  %high = or i8 %x, -128
  %r = call i8 @llvm.fshl.i8(i8 noundef range(i8 -128, 0) %high, i8 %y, i8 4)
  ret i8 %r
}

declare i8 @unknown(i8) memory(none)

; CHECK-LABEL: @other_calls_keep_theirs(
; CHECK: @unknown(i8 noundef range(i8 1, 0) %x)
; CHECK: @llvm.memset.p0.i64(ptr {{.*}}align 8 {{.*}}%p
define i8 @other_calls_keep_theirs(i8 %x, ptr %p, i64 %n) {
  %r = call i8 @unknown(i8 noundef range(i8 1, 0) %x)
  call void @llvm.memset.p0.i64(ptr noundef align 8 %p, i8 0, i64 %n, i1 false)
  ret i8 %r
}
