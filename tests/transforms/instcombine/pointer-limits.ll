; Where the folds of loads, stores, objects and addresses must stop, each beside a case that folds.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

target datalayout = "e-p:64:64-p1:64:64-p2:16:16-i64:64-n8:16:32:64"

@unaligned = constant [16 x i8] c"0123456789abcdef", align 1
@aligned = constant [16 x i8] c"0123456789abcdef", align 16
@holed = constant [2 x i32] [i32 1, i32 poison], align 4
@near = global i32 0
@also_near = global i32 0
@far = addrspace(1) global i32 0
@single = global [1 x i32] [i32 5]
@growing = appending global [1 x i32] [i32 5]

declare void @read(ptr readonly captures(none))
declare void @draw(target("spirv.Image"))
declare ptr @from_pool(i64) allocsize(0)
declare noalias ptr @fresh(i64) allocsize(0)
declare noalias ptr @calloc(i64, i64)
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare noalias ptr @realloc(ptr allocptr, i64) allockind("realloc") allocsize(1) "alloc-family"="malloc"
declare noalias ptr @reallocarray(ptr allocptr, i64, i64) allockind("realloc") allocsize(1, 2) "alloc-family"="malloc"
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"

; CHECK-LABEL: @lanes_after_a_wider_load(
; CHECK: %lanes = load <4 x i8>
define <4 x i8> @lanes_after_a_wider_load(ptr %p, ptr %out) {
  %whole = load i32, ptr %p
  %lanes = load <4 x i8>, ptr %p
  store i32 %whole, ptr %out
  ret <4 x i8> %lanes
}

; CHECK-LABEL: @lanes_after_a_defined_load(
; CHECK: %lanes = bitcast i32 %whole
define <4 x i8> @lanes_after_a_defined_load(ptr %p, ptr %out) {
  %whole = load i32, ptr %p, !noundef !{}
  %lanes = load <4 x i8>, ptr %p
  store i32 %whole, ptr %out
  ret <4 x i8> %lanes
}

; CHECK-LABEL: @lanes_after_narrower_lanes(
; CHECK: %wide = bitcast <4 x i8> %narrow
define <2 x i16> @lanes_after_narrower_lanes(ptr %p, ptr %out) {
  %narrow = load <4 x i8>, ptr %p
  %wide = load <2 x i16>, ptr %p
  store <4 x i8> %narrow, ptr %out
  ret <2 x i16> %wide
}

; CHECK-LABEL: @class_of_another_format(
; CHECK-NEXT: load half, ptr %p, align 2{{$}}
; CHECK-NEXT: bitcast
define bfloat @class_of_another_format(ptr %p, ptr %out) {
  %first = load half, ptr %p, !nofpclass !0
  %second = load bfloat, ptr %p, !nofpclass !0
  store half %first, ptr %out
  ret bfloat %second
}

; CHECK-LABEL: @class_of_the_same_format(
; CHECK-NEXT: load half, ptr %p, align 2, !nofpclass
; CHECK-NEXT: store
define half @class_of_the_same_format(ptr %p, ptr %out) {
  %first = load half, ptr %p, !nofpclass !0
  %second = load half, ptr %p, !nofpclass !0
  store half %first, ptr %out
  ret half %second
}

; CHECK-LABEL: @members_with_padding(
; CHECK-NEXT: store [2 x i24] %odd
; CHECK-NOT: store [2 x i32]
; CHECK: ret void
define void @members_with_padding(ptr %p, ptr %q, [2 x i24] %odd, [2 x i32] %even) {
  store [2 x i24] %odd, ptr %p
  store [2 x i32] %even, ptr %q
  ret void
}

; CHECK-LABEL: @padding_written_back(
; CHECK: store [40 x { i8, i32 }]
; CHECK-NEXT: ret void
define void @padding_written_back(ptr %p, ptr %q) {
  %padded = load [40 x { i8, i32 }], ptr %p
  store [40 x { i8, i32 }] %padded, ptr %p
  %dense = load [40 x { i32, i32 }], ptr %q
  store [40 x { i32, i32 }] %dense, ptr %q
  ret void
}

!0 = !{i32 3}
!1 = !{!"amdgpu-synchronize-as", !"local"}
