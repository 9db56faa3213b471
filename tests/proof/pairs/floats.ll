declare void @observe(half)

define half @src_undecided_nsz_of_undef_seen_twice() {
  %r = fneg nsz half undef
  call void @observe(half %r)
  ret half %r
}
define half @tgt_undecided_nsz_of_undef_seen_twice() {
  call void @observe(half undef)
  ret half undef
}

define half @src_undecided_nan_of_undef_seen_twice_further_on() {
  %least = call half @llvm.minimum(half undef, half undef)
  %r = fneg half %least
  call void @observe(half %r)
  ret half %r
}
define half @tgt_undecided_nan_of_undef_seen_twice_further_on() {
  call void @observe(half undef)
  ret half undef
}

define half @src_refuted_choice_on_undef_seen_once(half %x) {
  %r = call half @llvm.minimum(half %x, half undef)
  ret half %r
}
define half @tgt_refuted_choice_on_undef_seen_once(half %x) {
  ret half undef
}

define half @src_refuted_nsz_of_an_argument_chosen_twice(half %x) {
  %r = fneg nsz half %x
  call void @observe(half %r)
  ret half %r
}
define half @tgt_refuted_nsz_of_an_argument_chosen_twice(half %x) {
  %r = fneg nsz half %x
  %again = fneg nsz half %x
  call void @observe(half %r)
  ret half %again
}

define x86_fp80 @src_undecided_negation_of_an_unnormal() {
  %r = fsub x86_fp80 0xK80000000000000000000, 0xK40000000000000000003
  ret x86_fp80 %r
}
define x86_fp80 @tgt_undecided_negation_of_an_unnormal() {
  ret x86_fp80 0xKC0000000000000000003
}

define x86_fp80 @src_refuted_negation_of_a_normal_left_out() {
  %r = fsub x86_fp80 0xK80000000000000000000, 0xK40008000000000000003
  ret x86_fp80 %r
}
define x86_fp80 @tgt_refuted_negation_of_a_normal_left_out() {
  ret x86_fp80 0xK40008000000000000003
}

define i1 @src_proved_operands_take_the_denormal_mode_of_results() "denormal-fp-math"="preserve-sign," {
  %r = fcmp oeq half 0xH0001, 0.0
  ret i1 %r
}
define i1 @tgt_proved_operands_take_the_denormal_mode_of_results() "denormal-fp-math"="preserve-sign," {
  ret i1 true
}
