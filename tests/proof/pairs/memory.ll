declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare ptr @malloc(i64)
declare void @free(ptr)
@table = constant [4 x i8] c"\01\02\04\08"

define i8 @src_proved_forward(ptr %p, ptr %q) {
  store i8 1, ptr %p
  %r = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %r
  %x = load i8, ptr %p
  ret i8 %x
}
define i8 @tgt_proved_forward(ptr %p, ptr %q) {
  %r = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %r
  store i8 1, ptr %p
  ret i8 1
}

define i8 @src_refuted_alias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %x = load i8, ptr %p
  ret i8 %x
}
define i8 @tgt_refuted_alias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i8 @src_undecided_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %x = load i8, ptr %p
  ret i8 %x
}
define i8 @tgt_undecided_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i32 @src_refuted_alignment(ptr %p, ptr %q) {
  %x = load i32, ptr %p, align 2
  ret i32 %x
}
define i32 @tgt_refuted_alignment(ptr %p, ptr %q) {
  %x = load i32, ptr %p, align 4
  ret i32 %x
}

define i8 @src_proved_table(i8 %i) {
  %at = getelementptr i8, ptr @table, i8 %i
  %x = load i8, ptr %at
  ret i8 %x
}
define i8 @tgt_proved_table(i8 %i) {
  %x = shl i8 1, %i
  ret i8 %x
}

define i8 @src_refuted_uninitialized() {
  %a = alloca i8
  %x = load i8, ptr %a
  ret i8 %x
}
define i8 @tgt_refuted_uninitialized() {
  ret i8 poison
}

define i8 @src_refuted_thawed() {
  %x = freeze i8 undef
  ret i8 %x
}
define i8 @tgt_refuted_thawed() {
  ret i8 undef
}

define i8 @src_proved_dead_allocation(i8 %x) {
  %m = call ptr @malloc(i64 1)
  store i8 %x, ptr %m
  %y = load i8, ptr %m
  call void @free(ptr %m)
  ret i8 %y
}
define i8 @tgt_proved_dead_allocation(i8 %x) {
  ret i8 %x
}

define i8 @src_refuted_use_after_free() {
  ret i8 poison
}
define i8 @tgt_refuted_use_after_free() {
  %m = call ptr @malloc(i64 1)
  call void @free(ptr %m)
  %y = load i8, ptr %m
  ret i8 %y
}

; One poison byte spoils the other, but LLVM does this on purpose.
define void @src_undecided_copy_as_integer(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  ret void
}
define void @tgt_undecided_copy_as_integer(ptr %p, ptr %q) {
  %x = load i16, ptr %q, align 1
  store i16 %x, ptr %p, align 1
  ret void
}

define void @src_refuted_volatile(ptr %p, ptr %q) {
  %x = load volatile i8, ptr %p
  ret void
}
define void @tgt_refuted_volatile(ptr %p, ptr %q) {
  ret void
}

define i8 @src_proved_atomic(ptr %p, ptr %q) {
  %x = atomicrmw add ptr %p, i8 1 seq_cst
  %y = add i8 %x, %x
  ret i8 %y
}
define i8 @tgt_proved_atomic(ptr %p, ptr %q) {
  %x = atomicrmw add ptr %p, i8 1 seq_cst
  %y = shl i8 %x, 1
  ret i8 %y
}

define i8 @src_undecided_weaker_order(ptr %p, ptr %q) {
  %x = load atomic i8, ptr %p seq_cst, align 1
  ret i8 %x
}
define i8 @tgt_undecided_weaker_order(ptr %p, ptr %q) {
  %x = load atomic i8, ptr %p monotonic, align 1
  ret i8 %x
}

define void @src_proved_result_slot(ptr sret(i32) %p) {
  store i32 1, ptr %p, align 1
  ret void
}
define void @tgt_proved_result_slot(ptr sret(i32) %p) {
  store i32 1, ptr %p, align 4
  ret void
}

; %p may be null here, and both accesses then reach the same bytes.
define i8 @src_undecided_offset_from_valid_null(ptr addrspace(1) %p) {
  store i16 0, ptr addrspace(1) %p
  %second = getelementptr i8, ptr addrspace(1) %p, i64 1
  %r = load i8, ptr addrspace(1) %second
  ret i8 %r
}
define i8 @tgt_undecided_offset_from_valid_null(ptr addrspace(1) %p) {
  store i16 0, ptr addrspace(1) %p
  ret i8 0
}

define ptr @src_undecided_volatile_field_in_its_own_slot() {
  %pair = alloca { i64, ptr }
  %field = getelementptr i8, ptr %pair, i64 8
  %r = load volatile ptr, ptr %field
  ret ptr %r
}
define ptr @tgt_undecided_volatile_field_in_its_own_slot() {
  %field = alloca ptr
  %r = load volatile ptr, ptr %field
  ret ptr %r
}

define void @src_undecided_store_under_a_volatile_one(ptr %p) {
  store i32 1, ptr %p
  store volatile i32 3, ptr %p
  ret void
}
define void @tgt_undecided_store_under_a_volatile_one(ptr %p) {
  store volatile i32 3, ptr %p
  ret void
}

define void @src_refuted_store_wider_than_a_volatile_one(ptr %p) {
  store i32 -1, ptr %p
  store volatile i16 3, ptr %p
  ret void
}
define void @tgt_refuted_store_wider_than_a_volatile_one(ptr %p) {
  store volatile i16 3, ptr %p
  ret void
}

define void @src_undecided_dead_store_beside_a_volatile_one(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %p
  store volatile i32 3, ptr %next
  store i32 2, ptr %p
  ret void
}
define void @tgt_undecided_dead_store_beside_a_volatile_one(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 4
  store volatile i32 3, ptr %next
  store i32 2, ptr %p
  ret void
}

define i32 @src_undecided_unread_field_beside_a_volatile_load() {
  %pair = alloca [2 x i32]
  %next = getelementptr i8, ptr %pair, i64 4
  store i32 1, ptr %pair
  %r = load volatile i32, ptr %next
  ret i32 %r
}
define i32 @tgt_undecided_unread_field_beside_a_volatile_load() {
  %pair = alloca [2 x i32]
  %next = getelementptr i8, ptr %pair, i64 4
  %r = load volatile i32, ptr %next
  ret i32 %r
}

define i32 @src_notproved_store_that_a_volatile_load_reads(ptr %p) {
  store i32 1, ptr %p
  %r = load volatile i32, ptr %p
  store i32 2, ptr %p
  ret i32 %r
}
define i32 @tgt_notproved_store_that_a_volatile_load_reads(ptr %p) {
  %r = load volatile i32, ptr %p
  store i32 2, ptr %p
  ret i32 %r
}

define void @src_proved_memset_over_undef(ptr %p) {
  store [3 x i32] [i32 522133279, i32 undef, i32 522133279], ptr %p
  ret void
}
define void @tgt_proved_memset_over_undef(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 31, i64 12, i1 false)
  ret void
}

define void @src_refuted_memset_over_undef_and_more(ptr %p) {
  store [3 x i32] [i32 522133279, i32 undef, i32 522133278], ptr %p
  ret void
}
define void @tgt_refuted_memset_over_undef_and_more(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 31, i64 12, i1 false)
  ret void
}

declare void @on_the_way()

define i32 @src_undecided_field_of_null_or_an_argument(i1 %c, ptr %p) {
entry:
  br i1 %c, label %given, label %join
given:
  call void @on_the_way()
  br label %join
join:
  %q = phi ptr [ %p, %given ], [ null, %entry ]
  %f = getelementptr i8, ptr %q, i64 4
  %v = load i32, ptr %f
  ret i32 %v
}
define i32 @tgt_undecided_field_of_null_or_an_argument(i1 %c, ptr readonly captures(none) %p) {
  call void @llvm.assume(i1 %c)
  call void @on_the_way()
  %f = getelementptr i8, ptr %p, i64 4
  %v = load i32, ptr %f
  ret i32 %v
}

define void @src_undecided_padding_bits_filled(ptr %p) {
  store i7 0, ptr %p
  ret void
}
define void @tgt_undecided_padding_bits_filled(ptr %p) {
  store i8 0, ptr %p
  ret void
}

define void @src_refuted_bit_beside_the_padding(ptr %p) {
  store i7 0, ptr %p
  ret void
}
define void @tgt_refuted_bit_beside_the_padding(ptr %p) {
  store i8 64, ptr %p
  ret void
}

define i1 @src_undecided_null_past_the_end_of_a_slot() {
  %slot = alloca i64
  %past = getelementptr i8, ptr %slot, i64 16
  %r = icmp eq ptr %past, null
  ret i1 %r
}
define i1 @tgt_undecided_null_past_the_end_of_a_slot() {
  ret i1 false
}

define i1 @src_refuted_null_past_the_end_of_an_argument(ptr nonnull %p) {
  %past = getelementptr i8, ptr %p, i64 16
  %r = icmp eq ptr %past, null
  ret i1 %r
}
define i1 @tgt_refuted_null_past_the_end_of_an_argument(ptr nonnull %p) {
  ret i1 false
}

define void @src_undecided_copy_that_says_it_touches_nothing(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false) memory(none)
  ret void
}
define void @tgt_undecided_copy_that_says_it_touches_nothing(ptr %p, ptr %q) {
  ret void
}

define void @src_undecided_fill_through_a_readonly_argument(ptr %p) {
  call void @llvm.memset.p0.i64(ptr readonly %p, i8 1, i64 4, i1 false)
  ret void
}
define void @tgt_undecided_fill_through_a_readonly_argument(ptr %p) {
  ret void
}

define void @src_refuted_fill_through_a_plain_argument(ptr %p) {
  call void @llvm.memset.p0.i64(ptr nonnull %p, i8 1, i64 4, i1 false)
  ret void
}
define void @tgt_refuted_fill_through_a_plain_argument(ptr %p) {
  ret void
}

define void @src_undecided_spare_bits_copied_beside_undef(ptr %p) {
  %slot = alloca i32
  store i12 20, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %slot, i64 4, i1 false)
  ret void
}
define void @tgt_undecided_spare_bits_copied_beside_undef(ptr %p) {
  store i16 20, ptr %p, align 1
  %rest = getelementptr i8, ptr %p, i64 2
  store i16 undef, ptr %rest, align 1
  ret void
}

define void @src_refuted_another_flag_beside_padding(ptr %p, i1 %c) {
  %pair = insertvalue { i32, i1 } zeroinitializer, i1 %c, 1
  store { i32, i1 } %pair, ptr %p
  ret void
}
define void @tgt_refuted_another_flag_beside_padding(ptr %p, i1 %c) {
  store { i32, i1 } zeroinitializer, ptr %p
  ret void
}
