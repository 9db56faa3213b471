; RUN: qedopt -S -passes=early-cse %s | FileCheck %s --check-prefixes=CHECK,PLAIN
; RUN: qedopt -S -passes='early-cse<memssa>' %s | FileCheck %s --check-prefixes=CHECK,ALIASES
declare void @use(...) memory(inaccessiblemem: readwrite)
declare void @anything()
declare i32 @reads(ptr) memory(argmem: read)
declare ptr @pure(i32) memory(none)

; CHECK-LABEL: @commuted(
; CHECK-NEXT: %a = mul nsw i32 %x, %y
; CHECK-NEXT: %c = icmp ult i32 %x, %y
; CHECK-NEXT: %e = sub i32 %x, %y
; CHECK-NEXT: %f = sub i32 %y, %x
; CHECK-NEXT: @use(i32 %a, i32 %a, i1 %c, i1 %c, i32 %e, i32 %f)
define void @commuted(i32 %x, i32 %y) {
  %a = mul nuw nsw i32 %x, %y
  %b = mul nsw i32 %y, %x
  %c = icmp ult i32 %x, %y
  %d = icmp ugt i32 %y, %x
  %e = sub i32 %x, %y
  %f = sub i32 %y, %x
  call void (...) @use(i32 %a, i32 %b, i1 %c, i1 %d, i32 %e, i32 %f)
  ret void
}

; The third select must not take the poison of the first one's condition.
; CHECK-LABEL: @inverse_selects(
; CHECK: @use(i32 %a, i32 %b, i32 %b)
define void @inverse_selects(i8 %n, i32 %x, i32 %y) {
  %c = icmp samesign ult i8 %n, 9
  %a = select i1 %c, i32 %x, i32 %y
  %d = icmp uge i8 %n, 9
  %b = select i1 %d, i32 %y, i32 %x
  %not = xor i1 %d, true
  %e = select i1 %not, i32 %x, i32 %y
  call void (...) @use(i32 %a, i32 %b, i32 %e)
  ret void
}

; CHECK-LABEL: @scopes_and_conditions(
; CHECK: @use(i1 true, i32 %a)
; CHECK: @use(i1 false, i32 %b)
define void @scopes_and_conditions(i32 %x) {
  %c = icmp sgt i32 %x, 3
  br i1 %c, label %yes, label %no
yes:
  %again = icmp sgt i32 %x, 3
  %a = shl i32 %x, 1
  call void (...) @use(i1 %again, i32 %a)
  ret void
no:
  %b = shl i32 %x, 1
  call void (...) @use(i1 %c, i32 %b)
  ret void
}

; CHECK-LABEL: @past_a_store(
; PLAIN: @use(i32 %a, i32 %b, i32 %r, i32 %s, i32 %c)
; ALIASES: @use(i32 %a, i32 %a, i32 %r, i32 %r, i32 %c)
define void @past_a_store(ptr %p, ptr noalias %q) {
  %a = load i32, ptr %p
  %r = call i32 @reads(ptr %p)
  store i32 1, ptr %q
  %b = load i32, ptr %p
  %s = call i32 @reads(ptr %p)
  call void @anything()
  %c = load i32, ptr %p
  call void (...) @use(i32 %a, i32 %b, i32 %r, i32 %s, i32 %c)
  ret void
}

; CHECK-LABEL: @promises_are_dropped(
; CHECK-NEXT: %a = load ptr, ptr %p, align 8{{$}}
; CHECK-NEXT: %r = call ptr @pure(i32 1)
; CHECK-NEXT: @use(ptr %a, ptr %a, ptr %r, ptr %r)
define void @promises_are_dropped(ptr %p) {
  %a = load ptr, ptr %p, !nonnull !{}
  %b = load ptr, ptr %p
  %r = call nonnull ptr @pure(i32 1)
  %s = call ptr @pure(i32 1)
  call void (...) @use(ptr %a, ptr %b, ptr %r, ptr %s)
  ret void
}

; CHECK-LABEL: @volatile_and_atomic(
; CHECK: @use(i32 %a, i32 %b, i32 %c)
define void @volatile_and_atomic(ptr %p) {
  %a = load i32, ptr %p
  %b = load volatile i32, ptr %p
  %c = load atomic i32, ptr %p unordered, align 4
  call void (...) @use(i32 %a, i32 %b, i32 %c)
  ret void
}

; CHECK-LABEL: @stores(
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: call ptr @pure
; CHECK-NEXT: store i32 3, ptr %p
; CHECK-NEXT: ret void
define void @stores(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ; This may throw.
  call ptr @pure(i32 1)
  store i32 3, ptr %p
  store i32 3, ptr %p
  ret void
}

; CHECK-LABEL: @rounding(
; CHECK: @use(float %a, float %a, float %c, float %d)
define void @rounding(float %x) strictfp {
  %a = call float @llvm.experimental.constrained.sqrt.f32(float %x, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  %b = call float @llvm.experimental.constrained.sqrt.f32(float %x, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  %c = call float @llvm.experimental.constrained.sqrt.f32(float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @anything() strictfp
  %d = call float @llvm.experimental.constrained.sqrt.f32(float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void (...) @use(float %a, float %b, float %c, float %d) strictfp
  ret void
}
