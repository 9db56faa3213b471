define half @src_undecided_minimum_in_another_order(<3 x half> %x) {
  %r = call half @llvm.vector.reduce.fmin(<3 x half> %x)
  ret half %r
}
define half @tgt_undecided_minimum_in_another_order(<3 x half> %x) {
  %turned = shufflevector <3 x half> %x, <3 x half> poison, <3 x i32> <i32 2, i32 0, i32 1>
  %r = call half @llvm.vector.reduce.fmin(<3 x half> %turned)
  ret half %r
}

define half @src_refuted_minimum_without_a_lane(<3 x half> %x) {
  %r = call half @llvm.vector.reduce.fmin(<3 x half> %x)
  ret half %r
}
define half @tgt_refuted_minimum_without_a_lane(<3 x half> %x) {
  %fewer = shufflevector <3 x half> %x, <3 x half> poison, <2 x i32> <i32 0, i32 1>
  %r = call half @llvm.vector.reduce.fmin(<2 x half> %fewer)
  ret half %r
}

define <2 x i32> @src_undecided_vscale_in_each_lane() {
  %r = call <2 x i32> @llvm.vscale.v2i32()
  ret <2 x i32> %r
}
define <2 x i32> @tgt_undecided_vscale_in_each_lane() {
  ret <2 x i32> splat (i32 1)
}
