; Every kind of global, type and constant.
source_filename = "globals \22quoted\22.c"
target datalayout = "e-p:64:64-p1:32:32-i64:64-n32:64"
target triple = "x86_64-unknown-linux-gnu"
module asm "first line"
module asm "second\09line"

%0 = type { i8, %1 }
%1 = type <{ i16 }>
%list = type { i32, ptr }
%"with space" = type { [2 x %list], <4 x half> }
%hidden = type opaque

$any = comdat any
$exact = comdat exactmatch
$largest = comdat largest
$"no dedup" = comdat nodeduplicate
$same = comdat samesize

@0 = private unnamed_addr constant [7 x i8] c"a\22\5C\00\FF\0Az"
@any = linkonce_odr global i1 true, comdat
@weak = weak hidden local_unnamed_addr global i128 -170141183460469231731687303715884105728, comdat($exact)
@odr = weak_odr protected global i7 u0x7F, section "data", partition "part", comdat($largest), align 16
@once = linkonce dso_local global i64 s0xF0, comdat($"no dedup")
@same = internal thread_local global %0 { i8 1, %1 <{ i16 2 }> }, comdat
@common = common global %"with space" zeroinitializer
@imported = external dllimport global %hidden
@exported = dllexport thread_local(initialexec) global i8 poison
@maybe = extern_weak thread_local(localexec) global i8
@elsewhere = available_externally constant i8 undef
@far = addrspace(1) externally_initialized global i32 0, code_model "large", no_sanitize_address
@tagged = global i32 0, sanitize_memtag, sanitize_address_dyninit, !note !0 #0
@"1 quoted\01" = global %list { i32 1, ptr @later }
@later = global ptr @"1 quoted\01"
@floats = global { half, bfloat, float, double } { half 1.5, bfloat 0xR3F80, float 0x3FB99999A0000000, double 1.0e100 }
@decimals = global [6 x double] [double 0.1, double 0.7, double 9.2, double -0.0, double 4.9e-324, double 123456.0]
@special = global [3 x float] [float 0x7FF0000000000000, float 0x7FF4000000000000, float 0xFFF8000000000000]
@wide = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@vectors = global { <2 x i8>, <2 x i8>, <2 x ptr>, <2 x float> } { <2 x i8> <i8 3, i8 3>, <2 x i8> <i8 poison, i8 1>, <2 x ptr> splat (ptr @any), <2 x float> splat (float 0.0) }
@bytes = global [2 x i8] [i8 104, i8 105]
@nothing = global { {}, [0 x i32] } zeroinitializer
@address = global ptr getelementptr inbounds nuw (%list, ptr @"1 quoted\01", i64 0, i32 1)
@ranged = global ptr getelementptr inrange(-8, 8) (i8, ptr @floats, i64 8)
@lanes = global <2 x ptr> getelementptr (%list, ptr @later, <2 x i64> <i64 0, i64 1>, <2 x i32> splat (i32 1))
@offset = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @any to i64), i64 ptrtoint (ptr @weak to i64)) to i32)
@mixed = global i64 xor (i64 1, i64 ptrtoaddr (ptr @any to i64))
@casts = global { ptr, ptr } { ptr addrspacecast (ptr addrspace(1) @far to ptr), ptr inttoptr (i64 16 to ptr) }
@folded = global { i32, float, i8, i8 } { i32 add (i32 1, i32 2), float bitcast (i32 1065353216 to float), i8 trunc (i16 257 to i8), i8 extractelement (<2 x i8> <i8 4, i8 5>, i32 1) }
@signed = global ptr ptrauth (ptr @any, i32 2, i64 0, ptr null)
@wrapped = global { ptr, ptr } { ptr dso_local_equivalent @resolver, ptr no_cfi @resolver }
@label = global ptr blockaddress(@jumps, %target)
@llvm.used = appending global [1 x ptr] [ptr @any], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @jumps, ptr null }]

@alias = alias i1, ptr @any
@inside = internal unnamed_addr alias i8, getelementptr (i8, ptr @floats, i64 2)
@chosen = ifunc void (), ptr @resolver

define internal ptr @resolver() section "text" align 32 gc "shadow-stack" prefix i32 1 prologue i8 2 {
  ret ptr @jumps
}

define void @jumps() {
  indirectbr ptr blockaddress(@jumps, %target), [label %target]
target:
  ret void
}

declare target("spirv.Image", i8, 1, 2) @handle(<vscale x 2 x i64>, ptr addrspace(1), ...)

attributes #0 = { "key"="value" }

!0 = !{ptr @later}
