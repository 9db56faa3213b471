; RUN: qedopt -S -passes=loop-rotate,lcssa,gvn,instcombine,loop-deletion %s | FileCheck %s
; No phi may hold a DirectX handle or a swifterror slot.
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0), i8)
declare i1 @more()
declare void @fail(ptr swifterror)

; CHECK-LABEL: @handle_in_header(
; CHECK-NOT: phi target
define void @handle_in_header() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %handle = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 8, i32 %i, ptr null)
  %again = call i1 @more()
  br i1 %again, label %body, label %exit
body:
  %next = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %handle, i8 1)
  br label %loop
exit:
  call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %handle, i8 1)
  ret void
}

; CHECK-LABEL: @stored_handles(
; CHECK-NOT: phi target
define void @stored_handles(i1 %c, ptr %p) {
  %x = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 8, i32 0, ptr null)
  %y = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 8, i32 1, ptr null)
  br i1 %c, label %left, label %right
left:
  store target("dx.RawBuffer", i32, 1, 0) %x, ptr %p
  br label %join
right:
  store target("dx.RawBuffer", i32, 1, 0) %y, ptr %p
  br label %join
join:
  %handle = load target("dx.RawBuffer", i32, 1, 0), ptr %p
  call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %handle, i8 1)
  ret void
}

; CHECK-LABEL: @error_slot(
; CHECK: call void @fail(ptr swifterror %slot)
define void @error_slot() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %slot = alloca swifterror ptr
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %exit
exit:
  call void @fail(ptr swifterror %slot)
  ret void
}

; CHECK-LABEL: @other_target_type(
; CHECK: phi target("spirv.Event")
define target("spirv.Event") @other_target_type(i1 %c, ptr %p, target("spirv.Event") %x, target("spirv.Event") %y) {
  br i1 %c, label %left, label %right
left:
  store target("spirv.Event") %x, ptr %p
  br label %join
right:
  store target("spirv.Event") %y, ptr %p
  br label %join
join:
  %event = load target("spirv.Event"), ptr %p
  ret target("spirv.Event") %event
}

; CHECK-LABEL: @handle_out_of_a_struct(
; CHECK: phi { target("dx.RawBuffer", i32, 1, 0), i32 }
define i32 @handle_out_of_a_struct(i1 %c, ptr %p) {
entry:
  %x = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 2, i32 0, ptr null)
  %y = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 2, i32 1, ptr null)
  br i1 %c, label %left, label %right
left:
  %first = insertvalue { target("dx.RawBuffer", i32, 1, 0), i32 } poison, target("dx.RawBuffer", i32, 1, 0) %x, 0
  br label %join
right:
  %second = insertvalue { target("dx.RawBuffer", i32, 1, 0), i32 } poison, target("dx.RawBuffer", i32, 1, 0) %y, 0
  br label %join
join:
  %both = phi { target("dx.RawBuffer", i32, 1, 0), i32 } [ %first, %left ], [ %second, %right ]
  %handle = extractvalue { target("dx.RawBuffer", i32, 1, 0), i32 } %both, 0
  %count = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %handle, i8 1)
  ret i32 %count
}
