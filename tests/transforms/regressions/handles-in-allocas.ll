; RUN: qedopt -S -passes=sroa %s | FileCheck %s --check-prefixes=CHECK,SROA
; RUN: qedopt -S -passes=mem2reg %s | FileCheck %s
; No phi may hold a DirectX handle, so an alloca that would need one stays.
%handle = type target("dx.Sampler", 0)
declare %handle @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)

; CHECK-LABEL: @straight(
; CHECK-NOT: alloca
; CHECK: store target("dx.Sampler", 0) %x, ptr %out
define void @straight(ptr %out) {
  %slot = alloca %handle
  %x = call %handle @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  store %handle %x, ptr %slot
  %held = load %handle, ptr %slot
  store %handle %held, ptr %out
  ret void
}

; CHECK-LABEL: @joined(
; CHECK: %held = load target("dx.Sampler", 0), ptr %slot
define void @joined(i1 %c, ptr %out) {
  %slot = alloca %handle
  %x = call %handle @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 2, i32 0, ptr null)
  %y = call %handle @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 2, i32 1, ptr null)
  store %handle %x, ptr %slot
  br i1 %c, label %side, label %join
side:
  store %handle %y, ptr %slot
  br label %join
join:
  %held = load %handle, ptr %slot
  store %handle %held, ptr %out
  ret void
}

; CHECK-LABEL: @field(
; SROA: alloca target("dx.Sampler", 0)
; CHECK: = load target("dx.Sampler", 0)
define void @field(i1 %c, ptr %out) {
  %pair = alloca { i64, %handle }
  %slot = getelementptr { i64, %handle }, ptr %pair, i32 0, i32 1
  %x = call %handle @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 2, i32 0, ptr null)
  %y = call %handle @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 2, i32 1, ptr null)
  store %handle %x, ptr %slot
  br i1 %c, label %side, label %join
side:
  store %handle %y, ptr %slot
  br label %join
join:
  %held = load %handle, ptr %slot
  store %handle %held, ptr %out
  ret void
}

; CHECK-LABEL: @chosen_slot(
; CHECK: %held = load target("dx.Sampler", 0), ptr %slot
define void @chosen_slot(i1 %c, ptr %other, ptr %out) {
entry:
  %own = alloca %handle
  %x = call %handle @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  store %handle %x, ptr %own
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %slot = phi ptr [ %own, %entry ], [ %other, %side ]
  %held = load %handle, ptr %slot
  store %handle %held, ptr %out
  ret void
}

; CHECK-LABEL: @selected_slot(
; CHECK: %held = load target("dx.Sampler", 0), ptr %slot
define void @selected_slot(i1 %c, ptr %other, ptr %out) {
  %own = alloca %handle
  %x = call %handle @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  store %handle %x, ptr %own
  %slot = select i1 %c, ptr %own, ptr %other
  %held = load %handle, ptr %slot
  store %handle %held, ptr %out
  ret void
}
