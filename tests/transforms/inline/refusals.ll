; RUN: qedopt -S -passes=inline %s | FileCheck %s
; RUN: qedopt -S -passes=inline %s | opt-22 -disable-output

declare i32 @personality(...)
declare void @throws()
declare void @llvm.wasm.throw(i32, ptr)
declare void @takes_vector(<8 x float>)
declare void @takes_number(float)

define void @throws_by_intrinsic(ptr %p) {
  call void @llvm.wasm.throw(i32 0, ptr %p)
  ret void
}

; CHECK-LABEL: @catches_an_intrinsic(
; CHECK-NEXT: invoke void @throws_by_intrinsic(
; CHECK: done:
; CHECK-NEXT: call void @llvm.wasm.throw(
define i32 @catches_an_intrinsic(ptr %p) personality ptr @personality {
  invoke void @throws_by_intrinsic(ptr %p) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
done:
  call void @throws_by_intrinsic(ptr %p)
  ret i32 0
}

define void @narrow_pad() personality ptr @personality {
  invoke void @throws() to label %done unwind label %pad
pad:
  %e = landingpad i32 cleanup
  resume i32 %e
done:
  ret void
}

define void @wide_pad() personality ptr @personality {
  invoke void @throws() to label %done unwind label %pad
pad:
  %e = landingpad i64 cleanup
  resume i64 %e
done:
  ret void
}

; All the pads of a function have one type.
; CHECK-LABEL: @has_a_wide_pad(
; CHECK-NEXT: invoke void @narrow_pad()
define void @has_a_wide_pad() personality ptr @personality {
  invoke void @narrow_pad() to label %done unwind label %pad
pad:
  %e = landingpad i64 cleanup
  ret void
done:
  ret void
}

; CHECK-LABEL: @gets_a_wide_pad(
; CHECK-NEXT: call void @narrow_pad()
; CHECK: landingpad i64
define void @gets_a_wide_pad() {
  call void @narrow_pad()
  call void @wide_pad()
  ret void
}

define void @branches(i1 %c) {
  br i1 %c, label %then, label %done
then:
  call void @throws()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @escapes_from_the_entry(
; CHECK-NEXT: alloca
; CHECK-NEXT: call void @branches(
; CHECK-NEXT: @llvm.localescape
; CHECK-NOT: @branches
; CHECK: ret void
define void @escapes_from_the_entry(i1 %c) {
  %slot = alloca i32
  call void @branches(i1 %c)
  call void (...) @llvm.localescape(ptr %slot)
  call void @branches(i1 %c)
  ret void
}

define void @passes_vector() "target-features"="+sse2" {
  call void @takes_vector(<8 x float> zeroinitializer)
  ret void
}

define void @passes_number() "target-features"="+sse2" {
  call void @takes_number(float 0.0)
  ret void
}

; With AVX the vector would go in other registers.
; CHECK-LABEL: @more_features(
; CHECK-NEXT: call void @passes_vector()
; CHECK-NEXT: call void @takes_number(
define void @more_features() "target-features"="+avx,+sse2" {
  call void @passes_vector()
  call void @passes_number()
  ret void
}

; CHECK-LABEL: @same_features(
; CHECK-NEXT: call void @takes_vector(
define void @same_features() nounwind "target-features"="+sse2" {
  call void @passes_vector()
  ret void
}

define void @in_arm_mode() "target-features"="-thumb-mode" { ret void }
define void @in_thumb_mode() "target-features"="+thumb-mode" { ret void }

; CHECK-LABEL: @other_mode(
; CHECK-NEXT: call void @in_arm_mode()
; CHECK-NEXT: ret void
define void @other_mode() "target-features"="+dsp,+thumb-mode" {
  call void @in_arm_mode()
  call void @in_thumb_mode()
  ret void
}

define void @new_state() "aarch64_new_za" { ret void }

; CHECK-LABEL: @has_its_own_state(
; CHECK-NEXT: call void @new_state()
define void @has_its_own_state() "aarch64_new_za" {
  call void @new_state()
  ret void
}

define void @copy_on_the_stack(ptr byval(i32) %p) { ret void }
define void @copy_elsewhere(ptr addrspace(3) byval(i32) %p) { ret void }

; No cast need lead from the stack to another address space.
; CHECK-LABEL: @passes_copies(
; CHECK-NOT: @copy_on_the_stack
; CHECK: call void @copy_elsewhere(
define void @passes_copies(ptr %p, ptr addrspace(3) %q) {
  call void @copy_on_the_stack(ptr byval(i32) %p)
  call void @copy_elsewhere(ptr addrspace(3) byval(i32) %q)
  ret void
}

declare void @barrier() convergent
define void @waits() {
  call void @barrier()
  ret void
}

; CHECK-LABEL: @has_tokens(
; CHECK: call void @waits()
define void @has_tokens() convergent {
  %token = call token @llvm.experimental.convergence.anchor()
  call void @waits()
  call void @barrier() [ "convergencectrl"(token %token) ]
  ret void
}

; CHECK-LABEL: @has_no_tokens(
; CHECK-NEXT: call void @barrier()
define void @has_no_tokens() convergent {
  call void @waits()
  ret void
}
