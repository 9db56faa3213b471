; Floating-point classes. `classes(x)` lists those that remain possible.

define void @roots(float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  ;? classes(root) == "snan qnan nzero pzero pnorm pinf" and cannot_be_ordered_less_than_zero(root)
  ;? not sign_bit_must_be_zero(root, None, NNAN) and not sign_bit_must_be_zero(root, None, NSZ)
  ;? sign_bit_must_be_zero(root, None, NNAN | NSZ) and not cannot_be_negative_zero(root)
  %either = call nnan nsz float @llvm.sqrt.f32(float %x)
  ;? classes(either) == "nzero pzero pnorm pinf" and never_nan(either) and not never_infinite(either)
  %size = call float @llvm.fabs.f32(float %x)
  ;? fp_classes(size).sign_bit is False and not never_nan(size)
  %clean = call nnan float @llvm.sqrt.f32(float %size)
  %minus = fneg float %clean
  ;? sign_bit_must_be_zero(clean) and sign_bit_must_be_one(minus) and not sign_bit_must_be_one(clean)
  %careless = call nsz float @llvm.fabs.f32(float %x)
  ;? not sign_bit_must_be_zero(careless)
  ret void
}

define void @nans_have_either_sign(i8 %n, half %x) {
  %small = uitofp i8 %n to half
  %product = fmul half %small, 0xH7C00
  ;? classes(small) == "pzero pnorm" and classes(product) == "qnan pinf" and not sign_bit_must_be_zero(product)
  %size = call half @llvm.fabs.f16(half %x)
  %exp = call half @llvm.exp.f16(half %size)
  %even = call half @llvm.powi.f16.i32(half %x, i32 -4)
  %odd = call half @llvm.powi.f16.i32(half %x, i32 3)
  ;? not sign_bit_must_be_zero(exp) and sign_bit_must_be_zero(exp, None, NNAN)
  ;? not sign_bit_must_be_zero(even) and sign_bit_must_be_zero(even, None, NNAN)
  ;? not cannot_be_ordered_less_than_zero(odd)
  ret void
}

define void @squares(float %x, float noundef %y) {
  %xx = fmul float %x, %x
  %yy = fmul float %y, %y
  ;? not cannot_be_ordered_less_than_zero(xx) and sign_bit_must_be_zero(yy, None, NNAN)
  %below = fcmp olt float %xx, 0.0
  ;? fcmp(below) is None and fcmp(below, True) is False
  %one = fdiv nnan float %y, %y
  ;? classes(one) == "pnorm"
  %maybe = select i1 false, float 1.0, float undef
  %square = fmul float %maybe, %maybe
  %frozen = freeze float %square
  %shared = fcmp olt float %frozen, 0.0
  ;? fcmp(shared, True) is None
  ret void
}

define void @sizes(float nofpclass(nan inf) %x, i16 %n, i32 %k) {
  %half = fmul float %x, 0.5
  %double = fmul float %x, 2.0
  %more = fadd float %x, 1.0
  ;? never_infinite(half) and not never_infinite(double) and never_infinite(more) and cannot_be_negative_zero(more)
  %wide = fpext float %x to double
  ;? classes(wide) == "nnorm nzero pzero pnorm"
  %signed = sitofp i16 %n to half
  %unsigned = uitofp i16 %n to half
  ;? never_infinite(signed) and not never_infinite(unsigned)
  %low = and i32 %k, 7
  %count = add i32 %low, 23
  %scaled = call float @llvm.ldexp.f32.i32(float %x, i32 %count)
  ;? classes(scaled) == "ninf nnorm nzero pzero pnorm pinf"
  ret void
}

define void @conditions(double %x, double %y) {
entry:
  %positive = fcmp ogt double %x, 0.0
  br i1 %positive, label %above, label %rest
above:
  ;? classes(x, above) == "psub pnorm pinf" and not never_nan(x)
  %greater = fcmp oge double %y, %x
  call void @llvm.assume(i1 %greater)
  %nonzero = fcmp une double %y, 0.0
  ;? fcmp(nonzero) is True and decide_class_test(y, 3, above) is False and decide_class_test(y, 512, above) is None
  ret void
rest:
  %size = call double @llvm.fabs.f64(double %x)
  %finite = fcmp olt double %size, 0x7FF0000000000000
  br i1 %finite, label %bounded, label %other
bounded:
  ;? classes(x, bounded) == "nnorm nsub nzero pzero"
  ret void
other:
  %bits = bitcast double %y to i64
  %clear = icmp sgt i64 %bits, -1
  %nan = call i1 @llvm.is.fpclass.f64(double %y, i32 3)
  call void @llvm.assume(i1 %clear)
  br i1 %nan, label %is_nan, label %end
is_nan:
  ret void
end:
  ;? classes(y, end) == "pzero psub pnorm pinf"
  ret void
}

define void @clamp(float noundef %x) {
  %positive = fcmp ogt float %x, 0.0
  %clamped = select i1 %positive, float %x, float 0.0
  ;? classes(clamped) == "pzero psub pnorm pinf"
  ret void
}

define void @sum_of_squares(ptr %p, i1 %again) {
entry:
  br label %loop
loop:
  %sum = phi float [ 0.0, %entry ], [ %next, %loop ]
  %turns = phi float [ 1.0, %entry ], [ %turned, %loop ]
  %lanes = phi <2 x float> [ <float 1.0, float -1.0>, %entry ], [ %swapped, %loop ]
  %x = load float, ptr %p, !noundef !{}
  %square = fmul float %x, %x
  %next = fadd float %sum, %square
  %turned = fneg float %turns
  %swapped = shufflevector <2 x float> %lanes, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %first = extractelement <2 x float> %lanes, i32 0
  ;? sign_bit_must_be_zero(sum, None, NNAN) and cannot_be_ordered_less_than_zero(next)
  ;? classes(turns) == classes(first) == "nnorm pnorm"
  br i1 %again, label %loop, label %end
end:
  ret void
}

define void @class_tests(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %finite = fcmp olt float %size, 0x7FF0000000000000
  %tiny = fcmp ugt float 0x3810000000000000, %size
  %zero = fcmp oeq float %x, 0.0
  %one = fcmp olt float %x, 1.0
  ;? class_test(finite) == (x, 0x1F8) and class_test(tiny) == (x, 0xF3) and class_test(zero) == (x, 0x60)
  ;? class_test(one) is None
  ret void
}

define void @flushed(float nofpclass(zero nan) %x, double nofpclass(zero) %y) "denormal-fp-math-f32"="preserve-sign" {
  %zero = fcmp oeq float %x, 0.0
  %wide = fcmp oeq double %y, 0.0
  ;? fcmp(zero) is None and class_test(zero) == (x, 0xF0) and fcmp(wide) is False
  %canonical = call float @llvm.canonicalize.f32(float %x)
  %sum = fadd float %x, 0.0
  ;? classes(canonical) == "ninf nnorm nzero pzero pnorm pinf" and not cannot_be_negative_zero(sum)
  ret void
}

define void @dynamic(float %x) "denormal-fp-math"="dynamic" {
  %zero = fcmp oeq float %x, 0.0
  ;? class_test(zero) is None
  ret void
}

define void @rounding(float %x) strictfp {
  %down = call float @llvm.experimental.constrained.fadd.f32(float %x, float 0.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  %near = call float @llvm.experimental.constrained.fadd.f32(float %x, float 0.0, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  ;? not cannot_be_negative_zero(down) and cannot_be_negative_zero(near)
  ret void
}

declare double @cosh(double)

define void @library(double %x, ppc_fp128 %pair) {
  %known = call double @cosh(double %x)
  %unknown = call double @cosh(double %x) nobuiltin
  ;? classes(known) == "snan qnan pnorm pinf" and not cannot_be_ordered_less_than_zero(unknown)
  %size = call ppc_fp128 @llvm.fabs.ppcf128(ppc_fp128 %pair)
  %root = call ppc_fp128 @llvm.sqrt.ppcf128(ppc_fp128 %size)
  ;? sign_bit_must_be_zero(size) and fp_classes(root).mask == 0x3FF
  ret void
}

define void @bit_casts(half %x, i16 %n) {
  %exp = call half @llvm.exp.f16(half %x)
  %number = call nnan half @llvm.exp.f16(half %x)
  %any = bitcast half %exp to i16
  %clear = bitcast half %number to i16
  ;? bits(any) == "?" * 16 and bits(clear) == "0" + "?" * 15
  %fraction = and i16 %n, 1023
  %tiny = bitcast i16 %fraction to half
  ;? classes(tiny) == "pzero psub"
  ret void
}
