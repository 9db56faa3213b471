; What is not modelled may stay or go, but a proof must not let it spread.
declare void @use(ptr)
declare void @look(ptr writeonly captures(none))
declare i8 @read(ptr, ptr) memory(read) nounwind willreturn
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @src_proved_tag_dropped(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %x = load i32, ptr %q, !tbaa !4
  ret i32 %x
}
define i32 @tgt_proved_tag_dropped(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %x = load i32, ptr %q
  ret i32 %x
}

define i32 @src_undecided_tag_spreads(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %x = load i32, ptr %q
  ret i32 %x
}
define i32 @tgt_undecided_tag_spreads(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %x = load i32, ptr %q, !tbaa !3
  ret i32 %x
}

define i32 @src_undecided_tags_swapped(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %x = load i32, ptr %q, !tbaa !4
  ret i32 %x
}
define i32 @tgt_undecided_tags_swapped(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  %x = load i32, ptr %q, !tbaa !3
  ret i32 %x
}

define i32 @src_undecided_tag_of_read_on_write(ptr %p, ptr %q) {
  %x = load i32, ptr %p, !tbaa !3
  store i32 1, ptr %p
  ret i32 %x
}
define i32 @tgt_undecided_tag_of_read_on_write(ptr %p, ptr %q) {
  %x = load i32, ptr %p, !tbaa !3
  store i32 1, ptr %p, !tbaa !3
  ret i32 %x
}

define i32 @src_proved_tag_on_both_paths(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
b:
  %y = load i32, ptr %p, !tbaa !3
  ret i32 %y
}
define i32 @tgt_proved_tag_on_both_paths(ptr %p, i1 %c) {
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
}

define i32 @src_undecided_tag_on_one_path(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
b:
  %y = load i32, ptr %p, !tbaa !4
  ret i32 %y
}
define i32 @tgt_undecided_tag_on_one_path(ptr %p, i1 %c) {
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
}

define i32 @src_undecided_tag_on_a_local(i32 %v) {
  %p = alloca i32
  store i32 %v, ptr %p, !tbaa !3
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
}
define i32 @tgt_undecided_tag_on_a_local(i32 %v) {
  %p = alloca i32
  store i32 %v, ptr %p, !tbaa !3
  %x = load i32, ptr %p, !tbaa !4
  ret i32 %x
}

define i32 @src_undecided_tag_on_an_atomic(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %x = load atomic i32, ptr %q seq_cst, align 4, !tbaa !3
  ret i32 %x
}
define i32 @tgt_undecided_tag_on_an_atomic(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %x = load atomic i32, ptr %q seq_cst, align 4, !tbaa !4
  ret i32 %x
}

define i32 @src_undecided_tag_on_a_call(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  call void @use(ptr %q), !tbaa !3
  ret i32 0
}
define i32 @tgt_undecided_tag_on_a_call(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  call void @use(ptr %q), !tbaa !4
  ret i32 0
}

define i32 @src_proved_scopes_kept(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !7)
  store i32 1, ptr %p, !alias.scope !7
  %x = load i32, ptr %q, !noalias !7
  ret i32 %x
}
define i32 @tgt_proved_scopes_kept(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !7)
  store i32 1, ptr %p, !alias.scope !7
  %x = load i32, ptr %q, !noalias !7
  ret i32 %x
}

define i32 @src_undecided_scope_spreads(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !7, !noalias !7
  %x = load i32, ptr %q
  ret i32 %x
}
define i32 @tgt_undecided_scope_spreads(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !7
  %x = load i32, ptr %q, !noalias !7
  ret i32 %x
}

define i32 @src_undecided_scope_undeclared(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !7)
  store i32 1, ptr %p, !alias.scope !7
  %x = load i32, ptr %q, !noalias !7
  ret i32 %x
}
define i32 @tgt_undecided_scope_undeclared(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !7
  %x = load i32, ptr %q, !noalias !7
  ret i32 %x
}

define half @src_proved_permission_dropped(half %x, half %y) {
  %a = fadd reassoc half %x, %y
  %b = fmul reassoc half %a, %y
  ret half %b
}
define half @tgt_proved_permission_dropped(half %x, half %y) {
  %a = fadd reassoc half %x, %y
  %b = fmul half %a, %y
  ret half %b
}

define half @src_undecided_permission_spreads(half %x, half %y) {
  %a = fadd reassoc half %x, %y
  %b = fmul half %a, %y
  ret half %b
}
define half @tgt_undecided_permission_spreads(half %x, half %y) {
  %a = fadd reassoc half %x, %y
  %b = fmul reassoc half %a, %y
  ret half %b
}

define half @src_undecided_permission_of_dead_code(half %x, half %y) {
  %d = fadd arcp half %x, %y
  %a = fadd half %x, %y
  %b = fmul half %a, %y
  ret half %b
}
define half @tgt_undecided_permission_of_dead_code(half %x, half %y) {
  %a = fadd arcp half %x, %y
  %b = fmul half %a, %y
  ret half %b
}

define half @src_proved_permission_moves_with_its_value(half %x, half %y) {
  %r = fdiv arcp half %x, 2.0
  ret half %r
}
define half @tgt_proved_permission_moves_with_its_value(half %x, half %y) {
  %r = fmul arcp half %x, 0.5
  ret half %r
}

define i32 @src_undecided_noalias_replaced(ptr noalias %p, ptr dereferenceable(4) %q) {
  store i32 0, ptr %p
  %g = getelementptr inbounds i8, ptr %q, i64 4
  %c = icmp eq ptr %p, %q
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  ret i32 0
}
define i32 @tgt_undecided_noalias_replaced(ptr noalias %p, ptr dereferenceable(4) %q) {
  store i32 0, ptr %p
  %g = getelementptr inbounds i8, ptr %q, i64 4
  %c = icmp eq ptr %p, %q
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %q
  br label %b
b:
  ret i32 0
}

define i8 @src_refuted_undef_outlives_a_call() {
  %p = alloca i8
  call void @use(ptr %p)
  %x = load i8, ptr %p
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_refuted_undef_outlives_a_call() {
  %p = alloca i8
  call void @use(ptr %p)
  %x = load i8, ptr %p
  %r = add i8 %x, %x
  ret i8 %r
}

define i8 @src_notproved_pointer_outlives_a_call() {
  %a = alloca i8
  %p = alloca ptr
  store ptr %a, ptr %p
  store i8 1, ptr %a
  call void @look(ptr %p)
  %q = load ptr, ptr %p
  store i8 2, ptr %q
  %x = load i8, ptr %a
  ret i8 %x
}
define i8 @tgt_notproved_pointer_outlives_a_call() {
  %a = alloca i8
  %p = alloca ptr
  store ptr %a, ptr %p
  store i8 1, ptr %a
  call void @look(ptr %p)
  %q = load ptr, ptr %p
  store i8 2, ptr %q
  %x = load i8, ptr %a
  ret i8 1
}

define i8 @src_notproved_reader_reads_less(ptr %p, ptr %q) {
  %x = call i8 @read(ptr %p, ptr %q)
  ret i8 %x
}
define i8 @tgt_notproved_reader_reads_less(ptr %p, ptr %q) {
  %x = call i8 @read(ptr %p, ptr readnone %q)
  ret i8 %x
}

define i32 @src_undecided_tail_reaches_a_local(ptr %q) {
  %p = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  %x = load i32, ptr %p
  ret i32 %x
}
define i32 @tgt_undecided_tail_reaches_a_local(ptr %q) {
  %p = alloca i32
  tail call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  %x = load i32, ptr %p
  ret i32 %x
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
!7 = !{!6}
