; RUN: qedopt -S -passes=always-inline %s | FileCheck %s

declare void @use(ptr)

define internal void @has_a_slot() alwaysinline {
  %slot = alloca i32
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: @slot_moves_to_the_entry(
; CHECK: %slot.i = alloca i32
; CHECK: again:
; CHECK-NEXT: call void @llvm.lifetime.start.p0(ptr %slot.i)
; CHECK-NEXT: call void @use(ptr %slot.i)
; CHECK-NEXT: call void @llvm.lifetime.end.p0(ptr %slot.i)
define void @slot_moves_to_the_entry() {
  br label %again
again:
  call void @has_a_slot()
  br label %again
}

define internal void @grows(i32 %n) alwaysinline {
  %p = alloca i8, i32 %n
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: @stack_is_given_back(
; CHECK-NEXT: [[TOP:%.*]] = call ptr @llvm.stacksave.p0()
; CHECK-NEXT: alloca i8, i32 %n
; CHECK-NEXT: call void @use(
; CHECK-NEXT: call void @llvm.stackrestore.p0(ptr [[TOP]])
define void @stack_is_given_back(i32 %n) {
  call void @grows(i32 %n)
  ret void
}

define internal void @scribbles(ptr byval(i64) align 16 %p) alwaysinline {
  store i64 0, ptr %p
  tail call void @use(ptr null)
  ret void
}

; CHECK-LABEL: @by_value_is_copied(
; CHECK-NEXT: [[COPY:%.*]] = alloca i64, align 16
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr [[COPY]], ptr %p, i64 8, i1 false)
; CHECK-NEXT: store i64 0, ptr [[COPY]]
; CHECK-NEXT: {{^}}  call void @use(
define void @by_value_is_copied(ptr %p) {
  tail call void @scribbles(ptr byval(i64) align 16 %p)
  ret void
}

define internal void @passes_on(ptr %p) alwaysinline {
  tail call void @use(ptr %p), !noalias !0
  ret void
}

; CHECK-LABEL: @tail_only_from_tail(
; CHECK: {{^}}  call void @use(ptr %slot){{$}}
; CHECK-NEXT: tail call void @use(ptr %p){{$}}
define void @tail_only_from_tail(ptr %p) {
  %slot = alloca i8
  call void @passes_on(ptr %slot)
  tail call void @passes_on(ptr %p)
  ret void
}

define internal void @may_spin() alwaysinline null_pointer_is_valid sspstrong { ret void }

; CHECK: define void @attributes_merge() [[MERGED:#[0-9]+]]
; CHECK: attributes [[MERGED]] = { null_pointer_is_valid sspstrong }
define void @attributes_merge() mustprogress ssp {
  call void @may_spin()
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
