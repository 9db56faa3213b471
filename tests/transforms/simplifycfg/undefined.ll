; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Paths that are sure to be undefined.

declare void @use(i32)
declare i32 @get()
declare void @die(i32) noreturn
declare void @take(ptr)

define void @store_to_null(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr null
  call void @use(i32 0)
  br label %b
b:
  ret void
}
; CHECK-LABEL: @store_to_null(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %0 = xor i1 %c, true
; CHECK-NEXT:   call void @llvm.assume(i1 %0)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @volatile_store_to_null() {
  store volatile i32 0, ptr null
  ret void
}
; CHECK-LABEL: @volatile_store_to_null(
; CHECK-NEXT:   store volatile i32 0, ptr null, align 4
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @null_is_valid() null_pointer_is_valid {
  store i32 0, ptr null
  ret void
}
; CHECK-LABEL: @null_is_valid(
; CHECK-NEXT:   store i32 0, ptr null, align 4
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @other_address_space() {
  store i32 0, ptr addrspace(1) null
  ret void
}
; CHECK-LABEL: @other_address_space(
; CHECK-NEXT:   store i32 0, ptr addrspace(1) null, align 4
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define i32 @after_noreturn() {
  call void @die(i32 0)
  %x = call i32 @get()
  ret i32 %x
}
; CHECK-LABEL: @after_noreturn(
; CHECK-NEXT:   call void @die(i32 0)
; CHECK-NEXT:   unreachable
; CHECK-NEXT: }

define void @only_what_must_continue_goes(ptr %p) {
  call void @use(i32 0)
  store i32 0, ptr %p
  call void @llvm.assume(i1 false)
  ret void
}
; CHECK-LABEL: @only_what_must_continue_goes(
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   unreachable
; CHECK-NEXT: }

define i32 @load_of_null_phi(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 0)
  br label %b
b:
  %q = phi ptr [ %p, %a ], [ null, %entry ]
  %f = getelementptr i8, ptr %q, i64 4
  %v = load i32, ptr %f
  ret i32 %v
}
; CHECK-LABEL: @load_of_null_phi(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @llvm.assume(i1 %c)
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   %f = getelementptr i8, ptr %p, i64 4
; CHECK-NEXT:   %v = load i32, ptr %f, align 4
; CHECK-NEXT:   ret i32 %v
; CHECK-NEXT: }

; The call may exit before the load.
define i32 @call_before_load(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 0)
  br label %b
b:
  %q = phi ptr [ %p, %a ], [ null, %entry ]
  call void @use(i32 1)
  %v = load i32, ptr %q
  ret i32 %v
}
; CHECK-LABEL: @call_before_load(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   %q = phi ptr [ %p, %a ], [ null, %entry ]
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   %v = load i32, ptr %q, align 4
; CHECK-NEXT:   ret i32 %v
; CHECK-NEXT: }

define i32 @divisor(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %d = phi i32 [ 0, %a ], [ %x, %entry ]
  %r = udiv i32 7, %d
  ret i32 %r
}
; CHECK-LABEL: @divisor(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %r = udiv i32 7, %x
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @dividend(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %d = phi i32 [ 0, %a ], [ %x, %entry ]
  %r = udiv i32 %d, 7
  ret i32 %r
}
; CHECK-LABEL: @dividend(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %d = select i1 %c, i32 0, i32 %x
; CHECK-NEXT:   %r = udiv i32 %d, 7
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define void @nonnull_and_noundef(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %q = phi ptr [ null, %a ], [ %p, %entry ]
  call void @take(ptr nonnull noundef %q)
  ret void
}
; CHECK-LABEL: @nonnull_and_noundef(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @take(ptr noundef nonnull %p)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @nonnull_alone_is_only_poison(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %q = phi ptr [ null, %a ], [ %p, %entry ]
  call void @take(ptr nonnull %q)
  ret void
}
; CHECK-LABEL: @nonnull_alone_is_only_poison(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %q = select i1 %c, ptr null, ptr %p
; CHECK-NEXT:   call void @take(ptr nonnull %q)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

; CHECK-LABEL: @deoptimization_keeps_its_return(
; CHECK: ret i32 %r
define i32 @deoptimization_keeps_its_return() {
  %r = call i32 (...) @llvm.experimental.deoptimize.i32() noreturn [ "deopt"() ]
  ret i32 %r
}
