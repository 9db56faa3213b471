; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Switches that need fewer cases, or none.

declare void @use(i32)

define i32 @two_values(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 1, label %a i32 5, label %b ]
a:
  br label %end
b:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 10, %a ], [ 20, %b ]
  ret i32 %r
}
; CHECK-LABEL: @two_values(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %switch.selectcmp = icmp eq i32 %x, 5
; CHECK-NEXT:   %switch.select = select i1 %switch.selectcmp, i32 20, i32 0
; CHECK-NEXT:   %switch.selectcmp1 = icmp eq i32 %x, 1
; CHECK-NEXT:   %switch.select1 = select i1 %switch.selectcmp1, i32 10, i32 %switch.select
; CHECK-NEXT:   ret i32 %switch.select1
; CHECK-NEXT: }

define i32 @run(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 3, label %a i32 4, label %a i32 5, label %a ]
a:
  br label %end
b:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 10, %a ], [ 20, %b ]
  ret i32 %r
}
; CHECK-LABEL: @run(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %switch.offset = add i32 %x, -3
; CHECK-NEXT:   %switch.selectcmp = icmp ult i32 %switch.offset, 3
; CHECK-NEXT:   %switch.select = select i1 %switch.selectcmp, i32 10, i32 0
; CHECK-NEXT:   ret i32 %switch.select
; CHECK-NEXT: }

define i32 @bit_pattern(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 8, label %a i32 10, label %a i32 12, label %a i32 14, label %a ]
a:
  br label %end
b:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 10, %a ], [ 20, %b ]
  ret i32 %r
}
; CHECK-LABEL: @bit_pattern(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %switch.and = and i32 %x, -7
; CHECK-NEXT:   %switch.selectcmp = icmp eq i32 %switch.and, 8
; CHECK-NEXT:   %switch.select = select i1 %switch.selectcmp, i32 10, i32 0
; CHECK-NEXT:   ret i32 %switch.select
; CHECK-NEXT: }

define i32 @no_short_test(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 1, label %a i32 5, label %a i32 20, label %a ]
a:
  br label %end
b:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 10, %a ], [ 20, %b ]
  ret i32 %r
}
; CHECK-LABEL: @no_short_test(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %x, label %end [
; CHECK-NEXT:     i32 1, label %a
; CHECK-NEXT:     i32 5, label %a
; CHECK-NEXT:     i32 20, label %a
; CHECK-NEXT:   ]
; CHECK:      a:
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   %r = phi i32 [ 0, %entry ], [ 10, %a ]
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define void @impossible_case(i32 %x) {
entry:
  %v = and i32 %x, 6
  switch i32 %v, label %end [ i32 1, label %b i32 2, label %a i32 4, label %a ]
a:
  call void @use(i32 1)
  br label %end
b:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @impossible_case(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %v = and i32 %x, 6
; CHECK-NEXT:   switch i32 %v, label %end [
; CHECK-NEXT:     i32 2, label %a
; CHECK-NEXT:     i32 4, label %a
; CHECK-NEXT:   ]
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @covered(i32 %x) {
entry:
  %v = urem i32 %x, 3
  switch i32 %v, label %b [ i32 0, label %end i32 1, label %a i32 2, label %a ]
a:
  call void @use(i32 1)
  br label %end
b:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @covered(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %v = urem i32 %x, 3
; CHECK-NEXT:   switch i32 %v, label %default.unreachable [
; CHECK-NEXT:     i32 0, label %end
; CHECK-NEXT:     i32 1, label %a
; CHECK-NEXT:     i32 2, label %a
; CHECK-NEXT:   ]
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      default.unreachable:
; CHECK-NEXT:   unreachable
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define i32 @like_arms(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 1, label %a i32 5, label %b i32 20, label %b ]
a:
  br label %end
b:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 10, %a ], [ 10, %b ]
  ret i32 %r
}
; CHECK-LABEL: @like_arms(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %x, label %end [
; CHECK-NEXT:     i32 1, label %a
; CHECK-NEXT:     i32 5, label %a
; CHECK-NEXT:     i32 20, label %a
; CHECK-NEXT:   ]
; CHECK:      a:
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   %r = phi i32 [ 0, %entry ], [ 10, %a ]
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define void @three_way_compare(i32 %x, i32 %y) {
entry:
  %v = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)
  switch i8 %v, label %a [ i8 0, label %b i8 1, label %b ]
a:
  call void @use(i32 1)
  br label %end
b:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @three_way_compare(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %0 = icmp slt i32 %x, %y
; CHECK-NEXT:   br i1 %0, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 2)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define i32 @arms_that_differ_in_a_later_phi(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 1, label %a
    i32 5, label %b
    i32 9, label %c
    i32 14, label %d
  ]
other:
  %n = call i32 @arms_that_differ_in_a_later_phi(i32 1)
  br label %join
a:
  br label %join
b:
  br label %join
c:
  br label %join
d:
  br label %join
join:
  %p = phi i32 [ %n, %other ], [ 7, %a ], [ 7, %b ], [ 7, %c ], [ 7, %d ]
  %q = phi i32 [ %n, %other ], [ 1, %a ], [ 2, %b ], [ 2, %c ], [ 1, %d ]
  %r = add i32 %p, %q
  ret i32 %r
}
; CHECK-LABEL: define i32 @arms_that_differ_in_a_later_phi(
; CHECK:        i32 1, label %join
; CHECK-NEXT:   i32 5, label %b
; CHECK-NEXT:   i32 9, label %b
; CHECK-NEXT:   i32 14, label %join
; CHECK:        %q = phi i32 [ %n, %other ], [ 2, %b ], [ 1, %entry ], [ 1, %entry ]
