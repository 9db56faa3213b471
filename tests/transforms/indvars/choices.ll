; Where the loop makes a choice and shows it, the exit value must be the same one.
; RUN: qedopt -S -passes=indvars %s | FileCheck %s

declare void @use(i8)
declare void @use32(i32)

; The last sum is poison.
; CHECK-LABEL: @frozen_poison(
; CHECK: ret i8 %f
define i8 @frozen_poison() {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %x = add nsw i8 %i, 127
  %f = freeze i8 %x
  call void @use(i8 %f)
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, 1
  br i1 %c, label %l, label %exit
exit:
  ret i8 %f
}

; CHECK-LABEL: @frozen_number(
; CHECK: ret i8 -128
define i8 @frozen_number() {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ 1, %l ]
  %x = shl i8 %i, 7
  %f = freeze i8 %x
  call void @use(i8 %f)
  %c = icmp ne i8 %i, 1
  br i1 %c, label %l, label %exit
exit:
  ret i8 %f
}

; The last quotient is a NaN, of either sign.
; CHECK-LABEL: @bits_of_nan(
; CHECK: ret i32 %bits
define i32 @bits_of_nan() {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %x = phi float [ 1.0, %entry ], [ %x1, %l ]
  %x1 = fadd float %x, -1.0
  %q = fdiv float %x, %x
  %bits = bitcast float %q to i32
  call void @use32(i32 %bits)
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, 1
  br i1 %c, label %l, label %exit
exit:
  ret i32 %bits
}

; CHECK-LABEL: @bits_of_number(
; CHECK: ret i32 1065353216
define i32 @bits_of_number() {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %x = phi float [ 1.0, %entry ], [ %x1, %l ]
  %x1 = fadd float %x, 1.0
  %q = fdiv float %x, %x
  %bits = bitcast float %q to i32
  call void @use32(i32 %bits)
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, 1
  br i1 %c, label %l, label %exit
exit:
  ret i32 %bits
}
