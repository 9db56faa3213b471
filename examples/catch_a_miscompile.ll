; opt 22.1 miscompiles this function, and qedopt finds an input that shows it:
;
;   qedopt check --with 'opt-22 -S -passes=memcpyopt' catch_a_miscompile.ll
;
; opt drops the memmove, as if it moved only bytes that the memset has just filled. But it reads two bytes past them.

define void @fill_and_shift(ptr %buffer) {
  call void @llvm.memset.p0.i64(ptr %buffer, i8 1, i64 16, i1 false)
  %rest = getelementptr inbounds i8, ptr %buffer, i64 2
  call void @llvm.memmove.p0.p0.i64(ptr %buffer, ptr %rest, i64 16, i1 false)
  ret void
}
