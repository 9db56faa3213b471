; Every instruction and flag, but for calls and exceptions.
define i32 @integers(i32 %a, i32 %"b c", i32) {
  %2 = add nuw nsw i32 %a, %0
  %3 = sub nsw nuw i32 %2, -1
  mul i32 %3, %"b c"
  %5 = udiv exact i32 %4, 3
  %6 = sdiv i32 %5, %a
  %7 = urem i32 %6, %a
  %8 = srem i32 %7, %a
  %9 = shl nuw i32 %8, 1
  %10 = lshr exact i32 %9, 1
  %20 = ashr i32 %10, 1
  %and = and i32 %20, 255
  %or = or disjoint i32 %and, 256
  %xor = xor i32 %or, undef
  %frozen = freeze i32 %xor
  %less = icmp samesign ult i32 %frozen, %a
  %chosen = select i1 %less, i32 %a, i32 poison
  ret i32 %chosen
}

define i1 @floats(float %x, <2 x double> %v) {
  %a = fadd fast float %x, 1.0
  %b = fsub nnan ninf float %a, %x
  %c = fmul nsz arcp contract float %b, %x
  %d = fdiv afn reassoc float %c, %x
  %e = frem float %d, %x
  %f = fneg nsz float %e
  %g = fcmp nnan uno <2 x double> %v, zeroinitializer
  %h = select nnan <2 x i1> %g, <2 x double> %v, <2 x double> splat (double 2.5)
  %i = fcmp true float %f, %x
  ret i1 %i
}

define void @casts(i32 %i, float %f, ptr %p, <2 x i16> %v) {
  %a = trunc nuw nsw i32 %i to i8
  %b = zext nneg i32 %i to i64
  %c = sext <2 x i16> %v to <2 x i32>
  %d = fptrunc fast float %f to half
  %e = fpext float %f to fp128
  %g = fptoui float %f to i1
  %h = fptosi float %f to i128
  %j = uitofp nneg i32 %i to bfloat
  %k = sitofp i32 %i to x86_fp80
  %l = ptrtoint ptr %p to i8
  %m = ptrtoaddr ptr %p to i64
  %n = inttoptr i32 %i to ptr addrspace(3)
  %o = bitcast <2 x i16> %v to float
  %q = addrspacecast ptr %p to ptr addrspace(1)
  ret void
}

define void @members(<4 x i8> %v, <vscale x 2 x i8> %s, { i8, [2 x i16] } %pair) {
  %a = extractelement <4 x i8> %v, i64 1
  %b = insertelement <vscale x 2 x i8> %s, i8 %a, i8 0
  %c = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 undef, i32 7>
  %d = shufflevector <4 x i8> %v, <4 x i8> %v, <3 x i32> splat (i32 2)
  %e = shufflevector <vscale x 2 x i8> %b, <vscale x 2 x i8> poison, <vscale x 4 x i32> zeroinitializer
  %f = shufflevector <4 x i8> %v, <4 x i8> %v, <2 x i32> undef
  %g = extractvalue { i8, [2 x i16] } %pair, 1, 0
  %h = insertvalue { i8, [2 x i16] } %pair, i16 %g, 1, 1, !note !0
  ret void
}

define void @memory(ptr %p, <2 x ptr> %ps, i64 %n) {
  %a = alloca i64
  %b = alloca inalloca i8, i64 %n, align 32
  %c = alloca swifterror ptr
  %count = alloca target("aarch64.svcount")
  %tuple = alloca target("riscv.vector.tuple", <vscale x 4 x i8>, 3)
  %d = alloca i8, addrspace(5), !note !0
  %e = getelementptr inbounds { i8, [2 x i16] }, ptr %p, i64 %n, i32 1, i8 1
  %f = getelementptr nusw nuw i8, <2 x ptr> %ps, i64 1
  %g = load i64, ptr %a
  %h = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
  store volatile <2 x ptr> %f, ptr %p
  store atomic float 1.0, ptr %p seq_cst, align 8
  fence syncscope("singlethread") acq_rel
  %i = cmpxchg weak volatile ptr %p, ptr null, ptr %a release monotonic
  %j = atomicrmw volatile xchg ptr %p, i8 1 monotonic
  %k = atomicrmw fmaximum ptr %p, <2 x half> zeroinitializer seq_cst, align 16
  %l = atomicrmw usub_sat ptr %p, i64 %n release
  %m = va_arg ptr %p, double
  ret void
}

define i8 @control(i1 %c, i8 %x) {
entry:
  br i1 %c, label %loop, label %"the end"
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ]
  %next = add i8 %i, 1
  switch i8 %next, label %0 [ i8 1, label %loop
                              i8 -2, label %loop ]
0:
  br label %"the end"
  %itself = add i8 %itself, 1
  unreachable
"the end":
  %result = phi i8 [ %x, %entry ], [ %i, %0 ]
  ret i8 %result
}

!0 = !{}
