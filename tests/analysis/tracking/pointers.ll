; Alignment, null and dereferenceable bytes.

target datalayout = "p:32:32-p1:64:64:64:16"

@table = global [4 x i32] zeroinitializer, align 16
@optional = extern_weak global i32

define void @alignment(ptr align 8 %p, ptr %q, i32 %i, ptr addrspace(1) align 4 %far) {
entry:
  %element = getelementptr i32, ptr %p, i32 %i
  %field = getelementptr {i16, i16}, ptr %p, i32 0, i32 1
  %address = ptrtoint ptr getelementptr (i8, ptr @table, i32 4) to i8
  %rounded = call ptr @llvm.ptrmask.p0.i32(ptr %q, i32 -32)
  %further = getelementptr i16, ptr addrspace(1) %far, i32 %i
  ;? [known_alignment(pointer) for pointer in (element, field, rounded, further)] == [4, 2, 32, 2]
  ;? bits(address) == "????0100" and known_bits(p).width == 32 and known_bits(further).width == 64
  call void @llvm.assume(i1 true) [ "align"(ptr %q, i32 64, i32 16) ]
  ;? known_alignment(q, entry) == 16 and known_alignment(q) == 1
  ret void
}

define void @null(ptr %p, ptr nonnull %q, ptr %r, ptr addrspace(1) %far, i32 %i) {
entry:
  %inside = getelementptr inbounds i8, ptr %q, i32 %i
  %anywhere = getelementptr i8, ptr %q, i32 %i
  ;? is_non_null(inside) and not is_non_null(anywhere)
  %strong = icmp eq ptr @table, null
  %weak = icmp eq ptr @optional, null
  ;? answer(strong) is False and answer(weak) is None
  call void @take(ptr nonnull %r)
  store i8 0, ptr %p
  store i8 0, ptr addrspace(1) %far
  ;? is_non_null(p, entry) and not is_non_null(p, weak) and not is_non_null(far, entry) and not is_non_null(r, entry)
  ret void
}

define void @null_may_be_an_address(ptr dereferenceable(4) %p) null_pointer_is_valid {
  %slot = alloca i8
  ;? not is_non_null(p) and not is_non_null(slot)
  ret void
}

define void @objects() {
  %a = alloca i32
  %b = alloca i32
  %scoped = alloca i32
  call void @llvm.lifetime.start.p0(ptr %scoped)
  %last = getelementptr i8, ptr %a, i32 3
  %past = getelementptr i8, ptr %a, i32 4
  ;? never_equal(last, b) and never_equal(a, past) and not never_equal(past, b) and not never_equal(a, scoped)
  ret void
}

define void @bytes(ptr dereferenceable(8) align 4 %p, ptr dereferenceable_or_null(4) %q, ptr %r) {
entry:
  %second = getelementptr i8, ptr %p, i32 4
  %before = getelementptr inbounds i8, ptr %p, i32 -4
  %back = getelementptr i8, ptr %before, i32 4
  ;? is_dereferenceable(second, 4, 4) and not is_dereferenceable(second, 5) and not is_dereferenceable(second, 4, 8)
  ;? not is_dereferenceable(before, 1) and not is_dereferenceable(back, 1)
  %is_null = icmp eq ptr %q, null
  br i1 %is_null, label %exit, label %there
there:
  ;? is_dereferenceable(q, 4, 1, there) and not is_dereferenceable(q, 4, 1, entry)
  %plain = load i32, ptr %second, align 4
  %volatile = load volatile i32, ptr %second, align 4
  %element = load i32, ptr getelementptr (i8, ptr @table, i32 12)
  %weak = load i32, ptr @optional
  ;? is_safe_to_speculate(plain, entry) and is_safe_to_speculate(element)
  ;? not is_safe_to_speculate(volatile) and not is_safe_to_speculate(weak)
  %loaded = load ptr, ptr %r, !dereferenceable !0
  %through = load i8, ptr %loaded
  ;? is_safe_to_speculate(through, through) and not is_safe_to_speculate(through, entry)
  ;? not is_safe_to_speculate(through)
  br label %exit
exit:
  ret void
}

declare void @take(ptr)

!0 = !{i64 4}
