; RUN: qedopt -S -passes='simplifycfg<hoist-common-insts;sink-common-insts;switch-range-to-icmp;forward-switch-cond;no-keep-loops>' %s | FileCheck %s
; What the parameters turn on.

declare void @use(i32)

define void @hoist_and_sink(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 0)
  call void @use(i32 1)
  br label %end
b:
  call void @use(i32 0)
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @hoist_and_sink(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   %0 = select i1 %c, i32 1, i32 2
; CHECK-NEXT:   call void @use(i32 %0)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @callees_differ(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 1)
  br label %end
b:
  call void @die2(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @callees_differ(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      b:
; CHECK-NEXT:   call void @die2(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @stack_slots_differ(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr %p
  br label %end
b:
  %q = alloca i32
  store i32 0, ptr %q
  br label %end
end:
  ret void
}
; CHECK-LABEL: @stack_slots_differ(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   store i32 0, ptr %p, align 4
; CHECK-NEXT:   br label %end
; CHECK:      b:
; CHECK-NEXT:   %q = alloca i32, align 4
; CHECK-NEXT:   store i32 0, ptr %q, align 4
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @range(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 3, label %hit i32 4, label %hit i32 5, label %hit ]
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @range(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %switch.offset = add i32 %x, -3
; CHECK-NEXT:   %switch.selectcmp = icmp ult i32 %switch.offset, 3
; CHECK-NEXT:   br i1 %switch.selectcmp, label %hit, label %end
; CHECK:      hit:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define i32 @forward(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 1, label %a i32 5, label %b i32 20, label %c ]
a:
  br label %end
b:
  br label %end
c:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 1, %a ], [ 5, %b ], [ 20, %c ]
  ret i32 %r
}
; CHECK-LABEL: @forward(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %x, label %end [
; CHECK-NEXT:     i32 1, label %a
; CHECK-NEXT:     i32 5, label %a
; CHECK-NEXT:     i32 20, label %a
; CHECK-NEXT:   ]
; CHECK:      a:
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   %r = phi i32 [ 0, %entry ], [ %x, %a ]
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define void @preheader(i1 %c) {
entry:
  br i1 %c, label %a, label %pre
a:
  call void @use(i32 0)
  br label %pre
pre:
  br label %loop
loop:
  call void @use(i32 1)
  br label %loop
}
; CHECK-LABEL: @preheader(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %loop
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %loop
; CHECK:      loop:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %loop
; CHECK-NEXT: }

declare void @die2(i32)
