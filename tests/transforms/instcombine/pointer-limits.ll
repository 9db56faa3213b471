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

; CHECK-LABEL: @callee_relies_on_the_slot(
; CHECK: call void @read(ptr %first)
; CHECK-NEXT: call void @read(ptr @aligned)
; CHECK-NEXT: call void @llvm.memcpy{{.*}}(ptr %out, ptr @unaligned,
define void @callee_relies_on_the_slot(ptr %out) {
  %first = alloca [16 x i8], align 16
  %second = alloca [16 x i8], align 16
  %third = alloca [16 x i8], align 16
  call void @llvm.memcpy(ptr %first, ptr @unaligned, i64 16, i1 false)
  call void @llvm.memcpy(ptr %second, ptr @aligned, i64 16, i1 false)
  call void @llvm.memcpy(ptr %third, ptr @unaligned, i64 16, i1 false)
  call void @read(ptr %first)
  call void @read(ptr %second)
  call void @llvm.memcpy(ptr %out, ptr %third, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @volatile_copy_from_the_slot(
; CHECK: (ptr %out, ptr %slot, i64 16, i1 true)
define void @volatile_copy_from_the_slot(ptr %out) {
  %slot = alloca [16 x i8]
  call void @llvm.memcpy(ptr %slot, ptr @aligned, i64 16, i1 false)
  call void @llvm.memcpy(ptr %out, ptr %slot, i64 16, i1 true)
  ret void
}

; CHECK-LABEL: @slot_filled_in_part(
; CHECK: call void @read(ptr %first)
; CHECK-NEXT: call void @read(ptr %second)
; CHECK-NEXT: call void @read(ptr @aligned)
define void @slot_filled_in_part(ptr noalias readonly dereferenceable(8) %source) {
  %first = alloca [8 x i8]
  %second = alloca [8 x i8]
  %third = alloca [8 x i8]
  call void @llvm.memcpy(ptr %first, ptr %source, i64 3, i1 false)
  call void @llvm.memcpy(ptr %second, ptr @holed, i64 3, i1 false)
  call void @llvm.memcpy(ptr %third, ptr @aligned, i64 3, i1 false)
  call void @read(ptr %first)
  call void @read(ptr %second)
  call void @read(ptr %third)
  ret void
}

; CHECK-LABEL: @slot_read_while_empty(
; CHECK: call void @read(ptr %early)
; CHECK: call void @read(ptr %restarted)
; CHECK-NEXT: call void @read(ptr %source)
define void @slot_read_while_empty(ptr noalias readonly dereferenceable(12) %source) {
  %early = alloca [12 x i8]
  %restarted = alloca [12 x i8]
  %filled = alloca [12 x i8]
  call void @read(ptr %early)
  call void @llvm.memcpy(ptr %early, ptr %source, i64 12, i1 false)
  call void @llvm.lifetime.start(ptr %restarted)
  call void @llvm.memcpy(ptr %restarted, ptr %source, i64 12, i1 false)
  call void @llvm.lifetime.start(ptr %restarted)
  call void @llvm.lifetime.start(ptr %filled)
  call void @llvm.memcpy(ptr %filled, ptr %source, i64 12, i1 false)
  call void @read(ptr %restarted)
  call void @read(ptr %filled)
  ret void
}

; CHECK-LABEL: @object_in_a_bundle(
; CHECK: call void @llvm.memset{{.*}}(ptr %out,
define void @object_in_a_bundle(ptr %out) {
  %slot = alloca i32
  call void @llvm.memset(ptr %out, i8 0, i64 16, i1 false) [ "deopt"(ptr %slot) ]
  ret void
}

; CHECK-LABEL: @type_without_a_zero(
; CHECK: load target("spirv.Image")
; CHECK: ret i32 0
define i32 @type_without_a_zero() {
  %first = call ptr @calloc(i64 1, i64 64)
  %image = load target("spirv.Image"), ptr %first
  call void @draw(target("spirv.Image") %image)
  %second = call ptr @calloc(i64 1, i64 64)
  %number = load i32, ptr %second
  ret i32 %number
}

; CHECK-LABEL: @growth_may_overflow(
; CHECK: icmp eq ptr %grown, null
define i1 @growth_may_overflow(i64 %count) {
  %block = call ptr @malloc(i64 4)
  %grown = call ptr @reallocarray(ptr %block, i64 %count, i64 8)
  %failed = icmp eq ptr %grown, null
  ret i1 %failed
}

; CHECK-LABEL: @growth_fits(
; CHECK-NEXT: ret i1 false
define i1 @growth_fits() {
  %block = call ptr @malloc(i64 4)
  %grown = call ptr @reallocarray(ptr %block, i64 3, i64 8)
  %failed = icmp eq ptr %grown, null
  ret i1 %failed
}

; CHECK-LABEL: @free_makes_a_claim(
; CHECK: call void @free(ptr noundef nonnull %first)
; CHECK-NEXT: call void @free(ptr noundef %q)
define void @free_makes_a_claim(ptr %p, ptr %q) {
  %first = call ptr @realloc(ptr %p, i64 64)
  call void @free(ptr noundef nonnull %first)
  %second = call ptr @realloc(ptr %q, i64 64)
  call void @free(ptr noundef %second)
  ret void
}

; CHECK-LABEL: @part_of_a_pool(
; CHECK: ret i8 %byte
define i8 @part_of_a_pool(i64 %i) {
  %block = call ptr @from_pool(i64 16)
  call void @llvm.memset(ptr %block, i8 0, i64 16, i1 false)
  %place = getelementptr i8, ptr %block, i64 %i
  %byte = load i8, ptr %place
  ret i8 %byte
}

; CHECK-LABEL: @object_of_its_own(
; CHECK: ret i8 0
define i8 @object_of_its_own(i64 %i) {
  %block = call ptr @fresh(i64 16)
  call void @llvm.memset(ptr %block, i8 0, i64 16, i1 false)
  %place = getelementptr i8, ptr %block, i64 %i
  %byte = load i8, ptr %place
  ret i8 %byte
}

; CHECK-LABEL: @size_asked_of_a_pool(
; CHECK: ret i64 16
define i64 @size_asked_of_a_pool() {
  %block = call ptr @from_pool(i64 16)
  %size = call i64 @llvm.objectsize.i64.p0(ptr %block, i1 false, i1 false, i1 false)
  ret i64 %size
}

; CHECK-LABEL: @linker_appends(
; CHECK: store i32 1, ptr %first
; CHECK-NEXT: store i32 2, ptr @single
define void @linker_appends(i64 %i) {
  %first = getelementptr i32, ptr @growing, i64 %i
  store i32 1, ptr %first
  %second = getelementptr i32, ptr @single, i64 %i
  store i32 2, ptr %second
  ret void
}

; CHECK-LABEL: @two_address_spaces(
; CHECK-NEXT: icmp eq i64
define i1 @two_address_spaces() {
  %same = icmp eq i64 ptrtoint (ptr @near to i64), ptrtoint (ptr addrspace(1) @far to i64)
  ret i1 %same
}

; CHECK-LABEL: @one_address_space(
; CHECK-NEXT: ret i1 false
define i1 @one_address_space() {
  %same = icmp eq i64 ptrtoint (ptr @near to i64), ptrtoint (ptr @also_near to i64)
  ret i1 %same
}

; CHECK-LABEL: @constants_wrap_together(
; CHECK: getelementptr i8, ptr addrspace(2) %{{.*}}, i16 -25536
define ptr addrspace(2) @constants_wrap_together(ptr addrspace(2) %p, i16 %i) {
  %place = getelementptr nusw [1 x [1 x i8]], ptr addrspace(2) %p, i16 %i, i16 20000, i16 20000
  ret ptr addrspace(2) %place
}

; CHECK-LABEL: @constants_fit_together(
; CHECK: getelementptr nusw nuw i8, ptr addrspace(2) %{{.*}}, i16 4000
define ptr addrspace(2) @constants_fit_together(ptr addrspace(2) %p, i16 %i) {
  %place = getelementptr nusw [1 x [1 x i8]], ptr addrspace(2) %p, i16 %i, i16 2000, i16 2000
  ret ptr addrspace(2) %place
}

; CHECK-LABEL: @narrowed_fence(
; CHECK-NEXT: fence seq_cst{{$}}
; CHECK-NEXT: ret void
define void @narrowed_fence() {
  fence seq_cst
  fence seq_cst, !mmra !1
  ret void
}

; CHECK-LABEL: @expected_may_be_undef(
; CHECK: select
define i32 @expected_may_be_undef(ptr %p, i32 %expected) {
  %pair = cmpxchg ptr %p, i32 %expected, i32 1 seq_cst seq_cst
  %read = extractvalue { i32, i1 } %pair, 0
  %success = extractvalue { i32, i1 } %pair, 1
  %chosen = select i1 %success, i32 %read, i32 %expected
  ret i32 %chosen
}

; CHECK-LABEL: @expected_is_defined(
; CHECK: ret i32 %expected
define i32 @expected_is_defined(ptr %p, i32 noundef %expected) {
  %pair = cmpxchg ptr %p, i32 %expected, i32 1 seq_cst seq_cst
  %read = extractvalue { i32, i1 } %pair, 0
  %success = extractvalue { i32, i1 } %pair, 1
  %chosen = select i1 %success, i32 %read, i32 %expected
  ret i32 %chosen
}

!0 = !{i32 3}
!1 = !{!"amdgpu-synchronize-as", !"local"}
