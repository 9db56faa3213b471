; The target adds or changes something that makes it less defined, in a place that is easy to overlook.
@table = constant [2 x i8] c"ab"

declare void @work()
declare i8 @get(i8)
declare i8 @pure(i8) memory(none) nounwind willreturn
declare i8 @peek() memory(read) nounwind willreturn
declare void @locate(ptr captures(address))
declare void @fill(ptr) memory(argmem: write)
declare void @number(i64)
declare ptr @make(i64)
declare half @real(half)
declare { half, half } @both()
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i64 @strlen(ptr)
declare ptr @malloc(i64)
declare i32 @first(...)
declare i32 @second(...)

define void @src_notproved_freeze_sinks_into_a_loop(i8 %x) {
entry:
  %f = freeze i8 %x
  br label %loop
loop:
  %r = call i8 @get(i8 %f)
  %c = icmp eq i8 %r, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}
define void @tgt_notproved_freeze_sinks_into_a_loop(i8 %x) {
entry:
  br label %loop
loop:
  %f = freeze i8 %x
  %r = call i8 @get(i8 %f)
  %c = icmp eq i8 %r, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}

define void @src_proved_freeze_leaves_a_loop(i8 %x) {
entry:
  br label %loop
loop:
  %f = freeze i8 %x
  %r = call i8 @get(i8 %f)
  %g = freeze i8 %r
  %c = icmp eq i8 %g, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}
define void @tgt_proved_freeze_leaves_a_loop(i8 %x) {
entry:
  %f = freeze i8 %x
  br label %loop
loop:
  %r = call i8 @get(i8 %f)
  %g = freeze i8 %r
  %c = icmp eq i8 %g, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}

define i8 @src_notproved_choice_defeats_strlen(ptr %p) {
  %c = freeze i8 poison
  store i8 %c, ptr %p
  %n = call i64 @strlen(ptr %p)
  ret i8 0
}
define i8 @tgt_notproved_choice_defeats_strlen(ptr %p) {
  %c = freeze i8 poison
  store i8 %c, ptr %p
  %n = call i64 @strlen(ptr %p)
  ret i8 1
}

define i8 @src_notproved_returned(i8 %x) {
  %r = call i8 @get(i8 %x)
  ret i8 %x
}
define i8 @tgt_notproved_returned(i8 %x) {
  %r = call i8 @get(i8 returned %x)
  ret i8 %r
}

define i8 @src_proved_returned_is_used(i8 %x) {
  %r = call i8 @get(i8 returned %x)
  ret i8 %r
}
define i8 @tgt_proved_returned_is_used(i8 %x) {
  %r = call i8 @get(i8 returned %x)
  ret i8 %x
}

define i8 @src_notproved_returned_by_an_intrinsic(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_notproved_returned_by_an_intrinsic(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 returned %x)
  ret i8 %r
}

define i32 @src_notproved_noreturn_reader(ptr %p, ptr %q) {
  %r = call i32 @strcmp(ptr %p, ptr %q)
  ret i32 %r
}
define i32 @tgt_notproved_noreturn_reader(ptr %p, ptr %q) {
  %r = call i32 @strcmp(ptr %p, ptr %q) noreturn
  ret i32 %r
}

define void @src_notproved_noreturn_marker() {
  call void @llvm.donothing()
  ret void
}
define void @tgt_notproved_noreturn_marker() {
  call void @llvm.donothing() noreturn
  ret void
}

define void @src_notproved_marker_claims_bytes() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  ret void
}
define void @tgt_notproved_marker_claims_bytes() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr dereferenceable(8) %a)
  ret void
}

define void @src_notproved_address_is_captured(ptr %p) {
  call void @locate(ptr %p)
  ret void
}
define void @tgt_notproved_address_is_captured(ptr captures(none) %p) {
  call void @locate(ptr %p)
  ret void
}

define [1 x half] @src_notproved_flag_on_an_aggregate_phi([1 x half] %x) {
entry:
  br label %next
next:
  %r = phi [1 x half] [ %x, %entry ]
  ret [1 x half] %r
}
define [1 x half] @tgt_notproved_flag_on_an_aggregate_phi([1 x half] %x) {
entry:
  br label %next
next:
  %r = phi nnan [1 x half] [ %x, %entry ]
  ret [1 x half] %r
}

define { half, half } @src_notproved_flag_on_an_aggregate_call() {
  %r = call { half, half } @both()
  ret { half, half } %r
}
define { half, half } @tgt_notproved_flag_on_an_aggregate_call() {
  %r = call nnan { half, half } @both()
  ret { half, half } %r
}

define half @src_notproved_flag_covers_arguments(half %x) {
  %r = call nofpclass(nan) half @real(half %x)
  ret half %r
}
define half @tgt_notproved_flag_covers_arguments(half %x) {
  %r = call nnan half @real(half %x)
  ret half %r
}

define i64 @src_notproved_other_register() {
  %r = call i64 @llvm.read_register.i64(metadata !1)
  ret i64 %r
}
define i64 @tgt_notproved_other_register() {
  %r = call i64 @llvm.read_register.i64(metadata !2)
  ret i64 %r
}

define i8 @src_notproved_callees_of_a_pure_call(ptr %f) {
  %r = call i8 %f(i8 0) memory(none)
  ret i8 %r
}
define i8 @tgt_notproved_callees_of_a_pure_call(ptr %f) {
  %r = call i8 %f(i8 0) memory(none), !callees !3
  ret i8 %r
}

define i8 @src_notproved_reader_skips_a_location() {
  %r = call i8 @peek()
  ret i8 %r
}
define i8 @tgt_notproved_reader_skips_a_location() {
  %r = call i8 @peek() memory(read, inaccessiblemem: none)
  ret i8 %r
}

define i8 @src_notproved_call_makes_no_poison(i8 %x) {
  %r = call i8 @pure(i8 %x)
  ret i8 %r
}
define i8 @tgt_notproved_call_makes_no_poison(i8 %x) {
  %r = call i8 @pure(i8 %x) nocreateundeforpoison
  ret i8 %r
}

define void @src_notproved_call_must_progress() {
  call void @work()
  ret void
}
define void @tgt_notproved_call_must_progress() {
  call void @work() mustprogress
  ret void
}

define void @src_notproved_caller_must_progress(ptr %p) {
  call void @fill(ptr %p)
  ret void
}
define void @tgt_notproved_caller_must_progress(ptr %p) mustprogress {
  call void @fill(ptr %p)
  ret void
}

define ptr @src_notproved_call_allocates(i64 %n) {
  %p = call ptr @make(i64 %n)
  ret ptr %p
}
define ptr @tgt_notproved_call_allocates(i64 %n) {
  %p = call ptr @make(i64 %n) allocsize(0)
  ret ptr %p
}

define ptr @src_notproved_function_allocates(ptr %p, i64 %n) {
  ret ptr %p
}
define ptr @tgt_notproved_function_allocates(ptr %p, i64 %n) allocsize(1) {
  ret ptr %p
}

define i8 @src_notproved_result_is_extended() {
  %r = call i8 @get(i8 0)
  ret i8 %r
}
define i8 @tgt_notproved_result_is_extended() {
  %r = call zeroext i8 @get(i8 0)
  ret i8 %r
}

define void @src_notproved_call_returns_once() {
  call void @work() returns_twice
  ret void
}
define void @tgt_notproved_call_returns_once() {
  call void @work()
  ret void
}

define void @src_notproved_arguments_are_not_forwarded(ptr %f, ...) {
  musttail call void (ptr, ...) %f(ptr %f, ...)
  ret void
}
define void @tgt_notproved_arguments_are_not_forwarded(ptr %f, ...) {
  call void (ptr, ...) %f(ptr %f)
  ret void
}

define i8 @src_notproved_copy_is_less_aligned(ptr byval(i8) align 16 %p) {
  %v = load i8, ptr %p, align 16
  ret i8 %v
}
define i8 @tgt_notproved_copy_is_less_aligned(ptr byval(i8) align 1 %p) {
  %v = load i8, ptr %p, align 16
  ret i8 %v
}

define i32 @src_notproved_tail_compares_a_local(ptr %p) {
  %a = alloca i8
  store i8 1, ptr %a
  %r = call i32 @memcmp(ptr %a, ptr %p, i64 1)
  ret i32 %r
}
define i32 @tgt_notproved_tail_compares_a_local(ptr %p) {
  %a = alloca i8
  store i8 1, ptr %a
  %r = tail call i32 @memcmp(ptr %a, ptr %p, i64 1)
  ret i32 %r
}

define ptr @src_notproved_result_of_an_intrinsic_is_noalias(ptr %p) {
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -2)
  ret ptr %r
}
define ptr @tgt_notproved_result_of_an_intrinsic_is_noalias(ptr %p) {
  %r = call noalias ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -2)
  ret ptr %r
}

define void @src_notproved_volatile_store_will_return(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}
define void @tgt_notproved_volatile_store_will_return(ptr %p) willreturn {
  store volatile i8 0, ptr %p
  ret void
}

define void @src_notproved_volatile_fill_is_nosync(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 true)
  ret void
}
define void @tgt_notproved_volatile_fill_is_nosync(ptr %p) nosync {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 true)
  ret void
}

define void @src_notproved_allocator_touches_no_memory() memory(none) {
  ret void
}
define void @tgt_notproved_allocator_touches_no_memory() memory(none) {
  %p = call ptr @malloc(i64 1)
  ret void
}

define void @src_notproved_other_personality() personality ptr @first {
  invoke void @work() to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret void
end:
  ret void
}
define void @tgt_notproved_other_personality() personality ptr @second {
  invoke void @work() to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret void
end:
  ret void
}

define void @src_notproved_unwinding_shows_a_store(ptr %p) {
  store i8 1, ptr %p
  call void @work() memory(inaccessiblemem: readwrite)
  store i8 2, ptr %p
  ret void
}
define void @tgt_notproved_unwinding_shows_a_store(ptr %p) {
  call void @work()
  store i8 2, ptr %p
  ret void
}

define void @src_notproved_only_unwinding_shows_a_store(ptr %p) {
  store i8 1, ptr %p
  call void @work() memory(inaccessiblemem: readwrite)
  unreachable
}
define void @tgt_notproved_only_unwinding_shows_a_store(ptr %p) {
  call void @work()
  unreachable
}

define void @src_proved_call_loses_its_limits(ptr %p) {
  store i8 1, ptr %p
  call void @work() memory(inaccessiblemem: readwrite)
  ret void
}
define void @tgt_proved_call_loses_its_limits(ptr %p) {
  store i8 1, ptr %p
  call void @work()
  ret void
}

define void @src_notproved_callee_writes_a_dead_object() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a)
  ret void
}
define void @tgt_notproved_callee_writes_a_dead_object() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @fill(ptr %a)
  ret void
}

define i8 @src_notproved_alloca_crosses_a_restore(i8 %n) {
  %s = call ptr @llvm.stacksave.p0()
  call void @llvm.stackrestore.p0(ptr %s)
  %a = alloca i8, i8 %n
  store i8 1, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_notproved_alloca_crosses_a_restore(i8 %n) {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i8 %n
  call void @llvm.stackrestore.p0(ptr %s)
  store i8 1, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

define i8 @src_notproved_load_crosses_a_restore(i8 %n) {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i8 %n
  store i8 1, ptr %a
  %v = load i8, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  ret i8 %v
}
define i8 @tgt_notproved_load_crosses_a_restore(i8 %n) {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i8 %n
  store i8 1, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  %v = load i8, ptr %a
  ret i8 %v
}

define i8 @src_proved_stack_is_restored(i8 %n) {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i8 %n
  store i8 1, ptr %a
  %v = load i8, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  ret i8 %v
}
define i8 @tgt_proved_stack_is_restored(i8 %n) {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i8 %n
  store i8 1, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  ret i8 1
}

define void @src_notproved_object_is_not_exposed() {
  %a = alloca i8
  store i8 1, ptr %a
  %i = ptrtoint ptr %a to i64
  call void @number(i64 %i)
  ret void
}
define void @tgt_notproved_object_is_not_exposed() {
  %a = alloca i8
  %i = ptrtoaddr ptr %a to i64
  call void @number(i64 %i)
  ret void
}

define ptr @src_notproved_cast_is_dereferenceable(i64 %x) {
  %p = inttoptr i64 %x to ptr
  ret ptr %p
}
define ptr @tgt_notproved_cast_is_dereferenceable(i64 %x) {
  %p = inttoptr i64 %x to ptr, !dereferenceable !0
  ret ptr %p
}

define i8 @src_notproved_inrange() {
  %v = load i8, ptr getelementptr (i8, ptr getelementptr (i8, ptr @table, i64 1), i64 0)
  ret i8 %v
}
define i8 @tgt_notproved_inrange() {
  %v = load i8, ptr getelementptr (i8, ptr getelementptr inrange(-1, 0) (i8, ptr @table, i64 1), i64 0)
  ret i8 %v
}

define void @src_notproved_fence_is_relaxed() {
  fence seq_cst
  ret void
}
define void @tgt_notproved_fence_is_relaxed() {
  fence seq_cst, !mmra !7
  ret void
}

define void @src_notproved_loop_becomes_parallel(ptr %p) {
entry:
  br label %loop
loop:
  %v = load i8, ptr %p, !llvm.access.group !4
  %w = add i8 %v, 1
  store i8 %w, ptr %p, !llvm.access.group !4
  %c = icmp eq i8 %w, 0
  br i1 %c, label %end, label %loop
end:
  ret void
}
define void @tgt_notproved_loop_becomes_parallel(ptr %p) {
entry:
  br label %loop
loop:
  %v = load i8, ptr %p, !llvm.access.group !4
  %w = add i8 %v, 1
  store i8 %w, ptr %p, !llvm.access.group !4
  %c = icmp eq i8 %w, 0
  br i1 %c, label %end, label %loop, !llvm.loop !5
end:
  ret void
}

define void @src_notproved_access_becomes_parallel(ptr %p) {
entry:
  br label %loop
loop:
  %v = load i8, ptr %p, !llvm.access.group !4
  %w = add i8 %v, 1
  store i8 %w, ptr %p
  %c = icmp eq i8 %w, 0
  br i1 %c, label %end, label %loop, !llvm.loop !5
end:
  ret void
}
define void @tgt_notproved_access_becomes_parallel(ptr %p) {
entry:
  br label %loop
loop:
  %v = load i8, ptr %p, !llvm.access.group !4
  %w = add i8 %v, 1
  store i8 %w, ptr %p, !llvm.access.group !4
  %c = icmp eq i8 %w, 0
  br i1 %c, label %end, label %loop, !llvm.loop !5
end:
  ret void
}

define void @src_proved_loop_stays_parallel(ptr %p) {
entry:
  br label %loop
loop:
  %v = load i8, ptr %p, !llvm.access.group !4
  %w = add i8 %v, 1
  store i8 %w, ptr %p, !llvm.access.group !4
  %c = icmp eq i8 %w, 0
  br i1 %c, label %end, label %loop, !llvm.loop !5
end:
  ret void
}
define void @tgt_proved_loop_stays_parallel(ptr %p) {
entry:
  br label %loop
loop:
  %v = load i8, ptr %p, !llvm.access.group !4
  %w = add i8 %v, 1
  store i8 %w, ptr %p, !llvm.access.group !4
  %c = icmp eq i8 %w, 0
  br i1 %c, label %end, label %loop, !llvm.loop !5
end:
  ret void
}

define i64 @src_notproved_capture_by_reading_an_integer(ptr %p) {
  %h = alloca ptr
  store ptr %p, ptr %h
  %i = load i64, ptr %h
  ret i64 %i
}
define i64 @tgt_notproved_capture_by_reading_an_integer(ptr captures(none) %p) {
  %h = alloca ptr
  store ptr %p, ptr %h
  %i = load i64, ptr %h
  ret i64 %i
}

define i8 @src_notproved_integer_in_an_array_escapes(i64 %k) {
  %a = alloca i8
  %h = alloca [2 x ptr]
  %g = getelementptr ptr, ptr %h, i64 %k
  store ptr %a, ptr %g
  %i = load i64, ptr %g
  store i8 1, ptr %a
  call void @number(i64 %i)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_notproved_integer_in_an_array_escapes(i64 %k) {
  %a = alloca i8
  %h = alloca [2 x ptr]
  %g = getelementptr ptr, ptr %h, i64 %k
  store ptr %a, ptr %g
  %i = load i64, ptr %g
  store i8 1, ptr %a
  call void @number(i64 %i)
  %v = load i8, ptr %a
  ret i8 1
}

define i8 @src_notproved_integer_pointer_escapes() {
  %a = alloca i8
  %h = alloca ptr
  store ptr %a, ptr %h
  %i = load i64, ptr %h
  store i8 1, ptr %a
  call void @number(i64 %i)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_notproved_integer_pointer_escapes() {
  %a = alloca i8
  %h = alloca ptr
  store ptr %a, ptr %h
  %i = load i64, ptr %h
  store i8 1, ptr %a
  call void @number(i64 %i)
  %v = load i8, ptr %a
  ret i8 1
}

define i8 @src_proved_unchecked_allocation_goes() {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  ret i8 1
}
define i8 @tgt_proved_unchecked_allocation_goes() {
  ret i8 1
}

define i8 @src_notproved_unchecked_allocation_excuses_nothing() {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  ret i8 1
}
define i8 @tgt_notproved_unchecked_allocation_excuses_nothing() {
  ret i8 2
}

define i1 @src_notproved_dead_object_shares_an_address() {
  %a = alloca i8
  %b = alloca i8
  %c = icmp eq ptr %a, %b
  ret i1 %c
}
define i1 @tgt_notproved_dead_object_shares_an_address() {
  %a = alloca i8
  %b = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %c = icmp eq ptr %a, %b
  ret i1 %c
}

define i8 @src_notproved_intrinsic_convention(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_notproved_intrinsic_convention(i8 %x) {
  %r = call fastcc i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}

!0 = !{i64 8}
!1 = !{!"sp"}
!2 = !{!"fp"}
!3 = !{ptr @get}
!4 = distinct !{}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.parallel_accesses", !4}
!7 = !{!"space", !"local"}
