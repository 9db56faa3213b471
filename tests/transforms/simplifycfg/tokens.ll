; RUN: qedopt -S -passes='simplifycfg<hoist-common-insts;sink-common-insts>' %s | FileCheck %s
; Tokens and handles, whose makers and users are bound by rules of their own.

declare void @use(i32)
declare void @other()
declare void @together() convergent
declare void @first(ptr preallocated(i32))
declare void @second(ptr preallocated(i32))

; CHECK-LABEL: @each_call_keeps_its_setup(
; CHECK: call void @use(i32 0)
; CHECK-NEXT: br i1 %c
; CHECK-COUNT-2: call token @llvm.call.preallocated.setup
define void @each_call_keeps_its_setup(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 0)
  %s = call token @llvm.call.preallocated.setup(i32 1)
  %p = call ptr @llvm.call.preallocated.arg(token %s, i32 0) preallocated(i32)
  call void @first(ptr preallocated(i32) %p) [ "preallocated"(token %s) ]
  ret void
b:
  call void @use(i32 0)
  %t = call token @llvm.call.preallocated.setup(i32 1)
  %q = call ptr @llvm.call.preallocated.arg(token %t, i32 0) preallocated(i32)
  call void @second(ptr preallocated(i32) %q) [ "preallocated"(token %t) ]
  ret void
}

; CHECK-LABEL: @no_phi_of_handles(
; CHECK-NOT: phi
; CHECK: ret void
define void @no_phi_of_handles(i1 %c, ptr %p, ptr %q) {
entry:
  %x = load target("dx.Sampler", 0), ptr %p
  %y = load target("dx.Sampler", 0), ptr %q
  br i1 %c, label %a, label %b
a:
  call void @other()
  store target("dx.Sampler", 0) %x, ptr %p
  br label %end
b:
  store target("dx.Sampler", 0) %y, ptr %p
  br label %end
end:
  ret void
}

; CHECK-LABEL: @phi_of_other_target_types(
; CHECK: phi target("spirv.Event")
define void @phi_of_other_target_types(i1 %c, ptr %p, target("spirv.Event") %x, target("spirv.Event") %y) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @other()
  store target("spirv.Event") %x, ptr %p
  br label %end
b:
  store target("spirv.Event") %y, ptr %p
  br label %end
end:
  ret void
}

; CHECK-LABEL: @heart_keeps_its_block(
; CHECK: br label %once
; CHECK: call token @llvm.experimental.convergence.loop()
; CHECK-NEXT: call void @together()
; CHECK-NEXT: ret void
define void @heart_keeps_its_block() convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  call void @together() [ "convergencectrl"(token %outer) ]
  br label %once
once:
  %heart = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  call void @together() [ "convergencectrl"(token %heart) ]
  br i1 false, label %once, label %end
end:
  ret void
}
