; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Cheap arms run early, and phis become selects.

declare void @use(i32)
declare void @take(ptr)

define i32 @triangle(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %v = add nsw i32 %x, 1
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @triangle(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %v = add nsw i32 %x, 1
; CHECK-NEXT:   %r = select i1 %c, i32 %v, i32 %x
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @may_trap(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %v = udiv i32 7, %x
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @may_trap(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   %v = udiv i32 7, %x
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   %r = phi i32 [ %v, %a ], [ %x, %entry ]
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @safe_division(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %v = udiv i32 %x, 7
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @safe_division(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %v = udiv i32 %x, 7
; CHECK-NEXT:   %r = select i1 %c, i32 %v, i32 %x
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @too_costly(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %q = udiv i32 %x, 7
  %v = add i32 %q, 1
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @too_costly(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   %q = udiv i32 %x, 7
; CHECK-NEXT:   %v = add i32 %q, 1
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   %r = phi i32 [ %v, %a ], [ %x, %entry ]
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @predictable(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b, !prof !0
a:
  %v = add i32 %x, 1
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @predictable(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b, !prof !{{[0-9]+}}
; CHECK:      a:
; CHECK-NEXT:   %v = add i32 %x, 1
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   %r = phi i32 [ %v, %a ], [ %x, %entry ]
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @load_loses_noundef(i1 %c, i32 %x, ptr align 4 dereferenceable(4) %p) {
entry:
  br i1 %c, label %a, label %b
a:
  %v = load i32, ptr %p, !noundef !1
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @load_loses_noundef(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %v = load i32, ptr %p, align 4
; CHECK-NEXT:   %r = select i1 %c, i32 %v, i32 %x
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @unsafe_load(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  %v = load i32, ptr %p
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @unsafe_load(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   %v = load i32, ptr %p, align 4
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   %r = phi i32 [ %v, %a ], [ %x, %entry ]
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @assumption_goes(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %k = icmp sgt i32 %x, 0
  call void @llvm.assume(i1 %k)
  %v = add i32 %x, 1
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @assumption_goes(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %v = add i32 %x, 1
; CHECK-NEXT:   %r = select i1 %c, i32 %v, i32 %x
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @poison_gives_way(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %unused = add i32 %x, 1
  br label %b
b:
  %r = phi i32 [ poison, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @poison_gives_way(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %unused = add i32 %x, 1
; CHECK-NEXT:   ret i32 %x
; CHECK-NEXT: }

define i32 @undef_does_not_become_poison(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %unused = add i32 %x, 1
  br label %b
b:
  %r = phi i32 [ undef, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @undef_does_not_become_poison(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %unused = add i32 %x, 1
; CHECK-NEXT:   %r = select i1 %c, i32 undef, i32 %x
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @store_after_store(i1 %c, i32 %x, ptr %p) {
entry:
  store i32 %x, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  %r = phi i32 [ %x, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @store_after_store(
; CHECK-NEXT: entry:
; CHECK-NEXT:   store i32 %x, ptr %p, align 4
; CHECK-NEXT:   %spec.store = select i1 %c, i32 1, i32 %x
; CHECK-NEXT:   store i32 %spec.store, ptr %p, align 4
; CHECK-NEXT:   ret i32 %x
; CHECK-NEXT: }

define i32 @call_between_stores(i1 %c, i32 %x, ptr %p) {
entry:
  store i32 %x, ptr %p
  call void @use(i32 0)
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  %r = phi i32 [ %x, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @call_between_stores(
; CHECK-NEXT: entry:
; CHECK-NEXT:   store i32 %x, ptr %p, align 4
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   store i32 1, ptr %p, align 4
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   ret i32 %x
; CHECK-NEXT: }

define i32 @store_after_shared_load(i1 %c, i32 %x, ptr %p) {
entry:
  %old = load i32, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  %r = phi i32 [ %x, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @store_after_shared_load(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %old = load i32, ptr %p, align 4
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   store i32 1, ptr %p, align 4
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   ret i32 %x
; CHECK-NEXT: }

define i32 @store_after_private_load(i1 %c, i32 %x) {
entry:
  %p = alloca i32
  call void @take(ptr readonly captures(none) %p)
  %old = load i32, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  %r = phi i32 [ %x, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @store_after_private_load(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %p = alloca i32, align 4
; CHECK-NEXT:   call void @take(ptr readonly captures(none) %p)
; CHECK-NEXT:   %old = load i32, ptr %p, align 4
; CHECK-NEXT:   %spec.store = select i1 %c, i32 1, i32 %old
; CHECK-NEXT:   store i32 %spec.store, ptr %p, align 4
; CHECK-NEXT:   ret i32 %x
; CHECK-NEXT: }

define i32 @store_after_escaped_load(i1 %c, i32 %x) {
entry:
  %p = alloca i32
  call void @take(ptr %p)
  %old = load i32, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  %r = phi i32 [ %x, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @store_after_escaped_load(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %p = alloca i32, align 4
; CHECK-NEXT:   call void @take(ptr %p)
; CHECK-NEXT:   %old = load i32, ptr %p, align 4
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   store i32 1, ptr %p, align 4
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   ret i32 %x
; CHECK-NEXT: }

define i32 @one_byte_may_be_poison(i1 %c, i32 %x, i8 %byte) {
entry:
  %p = alloca i32
  store i8 %byte, ptr %p
  %old = load i32, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  %r = phi i32 [ %x, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @one_byte_may_be_poison(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %p = alloca i32, align 4
; CHECK-NEXT:   store i8 %byte, ptr %p, align 1
; CHECK-NEXT:   %old = load i32, ptr %p, align 4
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   store i32 1, ptr %p, align 4
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   ret i32 %x
; CHECK-NEXT: }

define i32 @fuzzing(i1 %c, i32 %x) optforfuzzing {
entry:
  br i1 %c, label %a, label %b
a:
  %v = add i32 %x, 1
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @fuzzing(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   %v = add i32 %x, 1
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   %r = phi i32 [ %v, %a ], [ %x, %entry ]
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define void @two_stores(i1 %c, i1 %d, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  br i1 %d, label %e, label %end
e:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}
; CHECK-LABEL: @two_stores(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %0 = select i1 %d, i32 2, i32 1
; CHECK-NEXT:   %1 = or i1 %c, %d
; CHECK-NEXT:   br i1 %1, label %e, label %end
; CHECK:      e:
; CHECK-NEXT:   store i32 %0, ptr %p, align 4
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @load_between_stores(i1 %c, i1 %d, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  %seen = load i32, ptr %p
  br i1 %d, label %e, label %end
e:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}
; CHECK-LABEL: @load_between_stores(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   store i32 1, ptr %p, align 4
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   %seen = load i32, ptr %p, align 4
; CHECK-NEXT:   br i1 %d, label %e, label %end
; CHECK:      e:
; CHECK-NEXT:   store i32 2, ptr %p, align 4
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

!0 = !{!"branch_weights", i32 1, i32 2000}
!1 = !{}
