; Each read of undef may see another value, so new code must not read it more often, or branch on it.
; RUN: qedopt -S -passes=indvars %s | FileCheck %s

declare void @use(i8)

; The result is below 7.
; CHECK-LABEL: @remainder(
; CHECK: freeze i8 %u
; CHECK-NOT: %u
; CHECK: ret i8
define i8 @remainder(i8 %u, i8 noundef %n) {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %x = add i8 %i, %u
  %r = urem i8 %x, 7
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, %n
  br i1 %c, label %l, label %exit
exit:
  ret i8 %r
}

; CHECK-LABEL: @defined_remainder(
; CHECK-NOT: freeze
; CHECK: udiv i8 {{.*}}, 7
define i8 @defined_remainder(i8 noundef %u, i8 noundef %n) {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %x = add i8 %i, %u
  %r = urem i8 %x, 7
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, %n
  br i1 %c, label %l, label %exit
exit:
  ret i8 %r
}

; CHECK-LABEL: @magnitude(
; CHECK: freeze i8 %u
; CHECK-NOT: %u
; CHECK: ret i8
define i8 @magnitude(i8 %u, i8 noundef %n) {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %x = add i8 %i, %u
  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, %n
  br i1 %c, label %l, label %exit
exit:
  ret i8 %r
}

; CHECK-LABEL: @saturated_sum(
; CHECK: freeze i8 %u
; CHECK-NOT: %u
; CHECK: ret i8
define i8 @saturated_sum(i8 %u, i8 noundef %n) {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %x = add i8 %i, %u
  %r = call i8 @llvm.uadd.sat.i8(i8 100, i8 %x)
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, %n
  br i1 %c, label %l, label %exit
exit:
  ret i8 %r
}

; CHECK-LABEL: @saturated_difference(
; CHECK: freeze i8 %u
; CHECK-NOT: %u
; CHECK: ret i8
define i8 @saturated_difference(i8 %u, i8 noundef %n) {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %x = add i8 %i, %u
  %r = call i8 @llvm.usub.sat.i8(i8 %x, i8 100)
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, %n
  br i1 %c, label %l, label %exit
exit:
  ret i8 %r
}

; After two iterations the result is even.
; CHECK-LABEL: @multiple(
; CHECK: freeze i8 %u
; CHECK-NOT: %u
; CHECK: ret i8
define i8 @multiple(i8 %u, i8 noundef %n) {
entry:
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %x = add i8 %i, 1
  %r = mul i8 %x, %u
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, %n
  br i1 %c, label %l, label %exit
exit:
  ret i8 %r
}

; CHECK-LABEL: @undef_counter(
; CHECK-NOT: exitcond
; CHECK: ret void
define void @undef_counter(i8 noundef %a) {
entry:
  %u = xor i8 %a, undef
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %j = phi i8 [ %u, %entry ], [ %j1, %l ]
  call void @use(i8 %j)
  %i1 = add i8 %i, 1
  %j1 = add i8 %j, 1
  %c = icmp ult i8 %i1, 3
  br i1 %c, label %l, label %exit
exit:
  ret void
}

; CHECK-LABEL: @defined_counter(
; CHECK: %exitcond = icmp ne i8 %j1
define void @defined_counter(i8 noundef %a) {
entry:
  %u = xor i8 %a, 5
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %j = phi i8 [ %u, %entry ], [ %j1, %l ]
  call void @use(i8 %j)
  %i1 = add i8 %i, 1
  %j1 = add i8 %j, 1
  %c = icmp ult i8 %i1, 3
  br i1 %c, label %l, label %exit
exit:
  ret void
}

; The division rules out poison, but not undef.
; CHECK-LABEL: @undef_divisor(
; CHECK-NOT: exitcond
; CHECK: ret void
define void @undef_divisor(i8 noundef %a) {
entry:
  %u = xor i8 %a, undef
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %j = phi i8 [ %u, %entry ], [ %j1, %l ]
  %d = or i8 %j, 1
  %q = udiv i8 100, %d
  call void @use(i8 %q)
  %i1 = add i8 %i, 1
  %j1 = add i8 %j, 1
  %c = icmp ult i8 %i1, 3
  br i1 %c, label %l, label %exit
exit:
  ret void
}

; CHECK-LABEL: @defined_divisor(
; CHECK: %exitcond = icmp ne i8 %j
define void @defined_divisor(i8 noundef %a) {
entry:
  %u = add nsw i8 %a, 5
  br label %l
l:
  %i = phi i8 [ 0, %entry ], [ %i1, %l ]
  %j = phi i8 [ %u, %entry ], [ %j1, %l ]
  %d = or i8 %j, 1
  %q = udiv i8 100, %d
  call void @use(i8 %q)
  %i1 = add i8 %i, 1
  %j1 = add i8 %j, 1
  %c = icmp ult i8 %i1, 3
  br i1 %c, label %l, label %exit
exit:
  ret void
}
