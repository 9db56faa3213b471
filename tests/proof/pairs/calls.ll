declare void @use(i8)
declare void @take(ptr)
declare i8 @pure(i8) memory(none) nounwind willreturn
declare i32 @personality(...)
@g = global i8 0
define i8 @five() {
  ret i8 5
}

define void @src_refuted_order() {
  call void @use(i8 1)
  call void @use(i8 2)
  ret void
}
define void @tgt_refuted_order() {
  call void @use(i8 2)
  call void @use(i8 1)
  ret void
}

define void @src_refuted_late_store() {
  store i8 1, ptr @g
  call void @use(i8 1)
  ret void
}
define void @tgt_refuted_late_store() {
  call void @use(i8 1)
  store i8 1, ptr @g
  ret void
}

; The call may not return.
define i8 @src_refuted_early_division(i8 %x) {
  call void @use(i8 %x)
  %y = udiv i8 1, %x
  ret i8 %y
}
define i8 @tgt_refuted_early_division(i8 %x) {
  %y = udiv i8 1, %x
  call void @use(i8 %x)
  ret i8 %y
}

define void @src_proved_sunk(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @use(i8 1)
  ret void
b:
  call void @use(i8 0)
  ret void
}
define void @tgt_proved_sunk(i1 %c) {
  %x = zext i1 %c to i8
  call void @use(i8 %x)
  ret void
}

define i8 @src_proved_pure(i8 %x) {
  %a = call i8 @pure(i8 %x)
  call void @use(i8 0)
  %b = call i8 @pure(i8 %x)
  ret i8 %b
}
define i8 @tgt_proved_pure(i8 %x) {
  %a = call i8 @pure(i8 %x)
  call void @use(i8 0)
  ret i8 %a
}

define i8 @src_refuted_escaped() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @take(ptr %a)
  %x = load i8, ptr %a
  ret i8 %x
}
define i8 @tgt_refuted_escaped() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @take(ptr %a)
  ret i8 1
}

define void @src_proved_idle_pad() personality ptr @personality {
  invoke void @use(i8 1) to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define void @tgt_proved_idle_pad() personality ptr @personality {
  call void @use(i8 1)
  ret void
}

define void @src_refuted_lost_cleanup() personality ptr @personality {
  invoke void @use(i8 1) to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  store i8 1, ptr @g
  resume { ptr, i32 } %e
}
define void @tgt_refuted_lost_cleanup() personality ptr @personality {
  call void @use(i8 1)
  ret void
}

define i8 @src_undecided_inlined() {
  %x = call i8 @five()
  ret i8 %x
}
define i8 @tgt_undecided_inlined() {
  ret i8 5
}

define half @src_undecided_choice_from_undef() {
  %r = call half @llvm.minnum.f16(half undef, half undef)
  ret half %r
}
define half @tgt_undecided_choice_from_undef() {
  ret half undef
}

; The callee may not read the byte, so no run shows that the store has gone.
define void @src_undecided_store_before_unread_argument() {
  %slot = alloca i8
  store i8 7, ptr %slot
  call void @take(ptr readnone captures(address) %slot)
  ret void
}
define void @tgt_undecided_store_before_unread_argument() {
  %slot = alloca i8
  call void @take(ptr readnone captures(address) %slot)
  ret void
}

define void @src_undecided_store_before_initialized_argument(ptr %p) {
  store i8 7, ptr %p
  call void @take(ptr initializes((0, 1)) %p)
  ret void
}
define void @tgt_undecided_store_before_initialized_argument(ptr %p) {
  call void @take(ptr initializes((0, 1)) %p)
  ret void
}

define void @src_refuted_store_before_read_argument() {
  %slot = alloca i8
  store i8 7, ptr %slot
  call void @take(ptr captures(none) %slot)
  ret void
}
define void @tgt_refuted_store_before_read_argument() {
  %slot = alloca i8
  call void @take(ptr captures(none) %slot)
  ret void
}

declare i8 @harmless(i8) speculatable
declare i8 @may_hang(i8) memory(none) nounwind

define i8 @src_proved_speculatable_call_ends(i8 %x) {
  ret i8 %x
}
define i8 @tgt_proved_speculatable_call_ends(i8 %x) {
  %unused = call i8 @harmless(i8 %x)
  ret i8 %x
}

define i8 @src_notproved_new_call_may_hang(i8 %x) {
  ret i8 %x
}
define i8 @tgt_notproved_new_call_may_hang(i8 %x) {
  %unused = call i8 @may_hang(i8 %x)
  ret i8 %x
}

define void @src_proved_reader_that_must_progress_returns() mustprogress memory(read) {
  call void @use(i8 0)
  ret void
}
define void @tgt_proved_reader_that_must_progress_returns() mustprogress willreturn memory(read) {
  call void @use(i8 0)
  ret void
}

define void @src_refuted_writer_that_must_progress_returns() mustprogress {
  call void @use(i8 0)
  ret void
}
define void @tgt_refuted_writer_that_must_progress_returns() mustprogress willreturn {
  call void @use(i8 0)
  ret void
}

define void @src_undecided_progress_in_a_callee_with_nothing_to_write() mustprogress {
  call void @use(i8 0) memory(argmem: readwrite)
  ret void
}
define void @tgt_undecided_progress_in_a_callee_with_nothing_to_write() mustprogress willreturn {
  call void @use(i8 0) memory(argmem: readwrite)
  ret void
}

define void @src_undecided_poison_address_for_a_callee_that_writes_its_arguments(ptr dereferenceable(4) %p) {
  call void @take(ptr nonnull null) memory(argmem: readwrite)
  ret void
}
define void @tgt_undecided_poison_address_for_a_callee_that_writes_its_arguments(ptr dereferenceable(4) %p) {
  call void @take(ptr nonnull %p) memory(argmem: readwrite)
  ret void
}

define i8 @src_undecided_returned_argument_of_a_computed_call(i8 %x, i8 %y) {
  %r = call i8 @llvm.umin.i8(i8 %x, i8 returned %y)
  ret i8 %r
}
define i8 @tgt_undecided_returned_argument_of_a_computed_call(i8 %x, i8 %y) {
  %r = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  ret i8 %r
}
