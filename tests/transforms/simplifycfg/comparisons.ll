; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Tests of one value against constants.

declare void @use(i32)

define void @ladder(i32 %x) {
entry:
  %c = icmp eq i32 %x, 1
  br i1 %c, label %hit, label %a
a:
  %d = icmp ne i32 %x, 5
  br i1 %d, label %b, label %hit
b:
  switch i32 %x, label %end [ i32 1, label %end i32 9, label %hit ]
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @ladder(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %x, label %end [
; CHECK-NEXT:     i32 1, label %hit
; CHECK-NEXT:     i32 5, label %hit
; CHECK-NEXT:     i32 9, label %hit
; CHECK-NEXT:   ]
; CHECK:      hit:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @case_already_taken(i32 %x) {
entry:
  switch i32 %x, label %a [ i32 1, label %end i32 2, label %end ]
a:
  call void @use(i32 0)
  switch i32 %x, label %end [ i32 2, label %hit i32 3, label %hit ]
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @case_already_taken(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %x, label %a [
; CHECK-NEXT:     i32 1, label %end
; CHECK-NEXT:     i32 2, label %end
; CHECK-NEXT:   ]
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   %cond = icmp eq i32 %x, 3
; CHECK-NEXT:   br i1 %cond, label %hit, label %end
; CHECK:      hit:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @chain(i32 %x, i1 %e) {
entry:
  %a = icmp eq i32 %x, 7
  %b = icmp ult i32 %x, 2
  %all = or i1 %a, %b
  br i1 %all, label %hit, label %end
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @chain(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %x, label %end [
; CHECK-NEXT:     i32 0, label %hit
; CHECK-NEXT:     i32 1, label %hit
; CHECK-NEXT:     i32 7, label %hit
; CHECK-NEXT:   ]
; CHECK:      hit:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @masked(i32 noundef %x, i1 %e) {
entry:
  %m = and i32 %x, -33
  %a = icmp eq i32 %m, 65
  %b = icmp eq i32 %x, 9
  %all = or i1 %a, %b
  br i1 %all, label %hit, label %end
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @masked(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %x, label %end [
; CHECK-NEXT:     i32 9, label %hit
; CHECK-NEXT:     i32 65, label %hit
; CHECK-NEXT:     i32 97, label %hit
; CHECK-NEXT:   ]
; CHECK:      hit:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @wide_range(i32 %x, i1 %e) {
entry:
  %a = icmp eq i32 %x, 70
  %b = icmp ult i32 %x, 20
  %all = or i1 %a, %b
  br i1 %all, label %hit, label %end
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @wide_range(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %a = icmp eq i32 %x, 70
; CHECK-NEXT:   %b = icmp ult i32 %x, 20
; CHECK-NEXT:   %all = or i1 %a, %b
; CHECK-NEXT:   br i1 %all, label %hit, label %end
; CHECK:      hit:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

; The select hid poison in %e, so it is frozen.
define void @other_link(i32 %x, i1 %e) {
entry:
  %a = icmp eq i32 %x, 7
  %b = icmp eq i32 %x, 2
  %o = or i1 %a, %b
  %all = select i1 %o, i1 true, i1 %e
  br i1 %all, label %hit, label %end
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @other_link(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %0 = freeze i1 %e
; CHECK-NEXT:   br i1 %0, label %hit, label %switch.early.test
; CHECK:      switch.early.test:
; CHECK-NEXT:   switch i32 %x, label %end [
; CHECK-NEXT:     i32 2, label %hit
; CHECK-NEXT:     i32 7, label %hit
; CHECK-NEXT:   ]
; CHECK:      hit:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define i1 @compare_in_default(i32 %x) {
entry:
  switch i32 %x, label %a [ i32 1, label %b i32 4, label %b ]
a:
  %c = icmp eq i32 %x, 9
  br label %end
b:
  call void @use(i32 0)
  br label %end
end:
  %r = phi i1 [ %c, %a ], [ false, %b ]
  ret i1 %r
}
; CHECK-LABEL: @compare_in_default(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %x, label %end [
; CHECK-NEXT:     i32 1, label %b
; CHECK-NEXT:     i32 4, label %b
; CHECK-NEXT:     i32 9, label %switch.edge
; CHECK-NEXT:   ]
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %end
; CHECK:      switch.edge:
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   %r = phi i1 [ false, %b ], [ true, %switch.edge ], [ false, %entry ]
; CHECK-NEXT:   ret i1 %r
; CHECK-NEXT: }

; CHECK-LABEL: @masked_bit_may_be_undef(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %0 = freeze i32 %x
; CHECK-NEXT:   switch i32 %0, label %end [
define void @masked_bit_may_be_undef(i32 %x) {
entry:
  %m = and i32 %x, -33
  %a = icmp eq i32 %m, 65
  %b = icmp eq i32 %m, 70
  %all = or i1 %a, %b
  br i1 %all, label %hit, label %end
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
