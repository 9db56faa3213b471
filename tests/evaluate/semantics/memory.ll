; Objects, provenance and what attributes forbid. test_interpreter.py reads the `=>` lines.

@word = global i32 258, align 4
@other = global i32 0, align 4
@fixed = constant {i8, ptr} {i8 1, ptr @word}
@vast = global [99999999999 x i8] zeroinitializer
declare ptr @malloc(i64)
declare void @free(ptr)

; => 1
define i8 @second_byte() { %r = load i8, ptr getelementptr (i8, ptr @word, i64 1)  ret i8 %r }
; => undef
define i8 @padding() { %r = load i8, ptr getelementptr (i8, ptr @fixed, i64 1)  ret i8 %r }
; => 0
define i8 @far() { %r = load i8, ptr getelementptr (i8, ptr @vast, i64 99999999998)  ret i8 %r }
; => out of steps
define void @fill_all() { call void @llvm.memset(ptr @vast, i8 1, i64 99999999999, i1 false)  ret void }
; => undef
define i8 @uninitialized() { %p = alloca i8  %r = load i8, ptr %p  ret i8 %r }
; => <true, poison>
define <2 x i1> @poison_bits() { store <2 x i1> <i1 true, i1 poison>, ptr @word  %r = load <2 x i1>, ptr @word  ret <2 x i1> %r }
; => undefined: out of bounds
define i64 @too_wide() { %r = load i64, ptr @word, align 4  ret i64 %r }
; => undefined: misaligned
define i32 @overaligned() { %r = load i32, ptr @word, align 8  ret i32 %r }
; => undefined: null pointer
define i8 @null() { %r = load i8, ptr null  ret i8 %r }
; => undefined: constant
define void @constant() { store i8 2, ptr @fixed  ret void }
; => poison
define i32 @range() { %r = load i32, ptr @word, !range !{i32 0, i32 9, i32 300, i32 400}  ret i32 %r }
; => undefined: breaks its nonnull
define ptr @nonnull() { %r = load ptr, ptr @vast, align 1, !nonnull !{}, !noundef !{}  ret ptr %r }
; => undefined: must be dereferenceable
define dereferenceable(5) ptr @too_small() { ret ptr @word }
; => poison
define align 2 ptr @odd() { ret ptr getelementptr (i8, ptr @word, i64 1) }

; => the global object @word at offset 4
define ptr @one_past() { %r = getelementptr inbounds nuw i32, ptr @word, i8 1  ret ptr %r }
; => poison
define ptr @two_past() { %r = getelementptr inbounds i32, ptr @word, i8 2  ret ptr %r }
; => poison
define ptr @out_and_back() { %r = getelementptr inbounds [2 x i32], ptr @word, i64 1, i64 -2  ret ptr %r }
; => poison
define ptr @backward_nuw() { %r = getelementptr nuw i8, ptr @word, i8 -1  ret ptr %r }
; => poison
define ptr @product_wraps() { %r = getelementptr nusw i32, ptr @word, i64 4611686018427387904  ret ptr %r }
; => false
define i1 @apart() { %r = icmp eq ptr @word, @other  ret i1 %r }
; => ? true
define i1 @ordered() { %r = icmp ult ptr @word, @other  ret i1 %r }

; => undefined: out of bounds
define i32 @wrong_provenance() {
  %distance = sub i64 ptrtoint (ptr @other to i64), ptrtoint (ptr @word to i64)
  %p = getelementptr i8, ptr @word, i64 %distance
  %r = load i32, ptr %p
  ret i32 %r
}

; => ? 258
define i32 @through_an_integer() {
  %address = load i64, ptr getelementptr (i8, ptr @fixed, i64 8)
  %p = inttoptr i64 %address to ptr
  %r = load i32, ptr %p
  ret i32 %r
}

; => 258
define i32 @copied_pointer() {
  %copy = alloca {i8, ptr}
  call void @llvm.memcpy(ptr %copy, ptr @fixed, i64 16, i1 false)
  %pair = load {i8, ptr}, ptr %copy
  %p = extractvalue {i8, ptr} %pair, 1
  %r = load i32, ptr %p
  ret i32 %r
}

; => undefined: overlap
define void @overlap() { call void @llvm.memcpy(ptr @word, ptr getelementptr (i8, ptr @word, i64 1), i64 2, i1 false)  ret void }
; => <258, 9>
define <2 x i32> @masked() { %r = call <2 x i32> @llvm.masked.load(ptr @word, <2 x i1> <i1 true, i1 false>, <2 x i32> splat (i32 9))  ret <2 x i32> %r }

; => { 0, true }
define {i32, i1} @atomics() {
  atomicrmw uinc_wrap ptr @word, i32 258 monotonic
  %r = cmpxchg ptr @word, i32 0, i32 5 seq_cst seq_cst
  ret {i32, i1} %r
}

; => undefined: outside its lifetime
define void @too_early() { %p = alloca i8  store i8 1, ptr %p  call void @llvm.lifetime.start(ptr %p)  ret void }
; => poison
define i8 @too_late() { %p = alloca i8  store i8 1, ptr %p  call void @llvm.lifetime.end(ptr %p)  %r = load i8, ptr %p  ret i8 %r }
define ptr @local() { %p = alloca i8  ret ptr %p }
; => undefined: no longer alive
define void @dangling() { %p = call ptr @local()  store i8 1, ptr %p  ret void }
; => undefined: no longer alive
define i8 @after_free() { %p = call ptr @malloc(i64 1)  call void @free(ptr %p)  %r = load i8, ptr %p  ret i8 %r }
; => undefined: freed twice
define void @double_free() { %p = call ptr @malloc(i64 1)  call void @free(ptr %p)  call void @free(ptr %p)  ret void }
; => undefined: not the start of a heap object
define void @free_global() { call void @free(ptr @word)  ret void }

define i32 @move(ptr %to, ptr %from) { %r = load i32, ptr %from  store i32 0, ptr %to  ret i32 %r }
define void @clear(ptr byval(i32) %p) memory(argmem: read) { store i32 0, ptr %p  ret void }
; => 258
define i32 @by_value() { call void @clear(ptr byval(i32) @word)  %r = load i32, ptr @word  ret i32 %r }
; => 258
define i32 @kept_promises() { %r = call i32 @move(ptr noalias @other, ptr readonly @word) memory(argmem: readwrite)  ret i32 %r }
; => undefined: noalias
define i32 @aliased() { %r = call i32 @move(ptr noalias @word, ptr @word)  ret i32 %r }
; => undefined: readonly
define i32 @readonly() { %r = call i32 @move(ptr readonly @other, ptr @word)  ret i32 %r }
; => undefined: memory attribute
define i32 @only_reads() { %r = call i32 @move(ptr @other, ptr @word) memory(read)  ret i32 %r }

define i16 @second(...) { %list = alloca ptr  call void @llvm.va_start(ptr %list)  va_arg ptr %list, i8  %r = va_arg ptr %list, i16  ret i16 %r }
; => 2
define i16 @variable_arguments() { %r = call i16 (...) @second(i8 1, i16 2)  ret i16 %r }
; The last argument fills its slot, and a byval one lies where its alignment says.
define i16 @read_at(i64 %offset, ...) { %list = alloca ptr  call void @llvm.va_start(ptr %list)  %area = load ptr, ptr %list  %p = getelementptr i8, ptr %area, i64 %offset  %r = load i16, ptr %p  ret i16 %r }
; => undef
define i16 @end_of_slot() { %r = call i16 (i64, ...) @read_at(i64 6, i8 1)  ret i16 %r }
; => 258
define i16 @aligned_by_value() { %p = alloca i16, align 32  store i16 258, ptr %p  %r = call i16 (i64, ...) @read_at(i64 32, i8 1, ptr byval(i16) align 32 %p)  ret i16 %r }
define i16 @thunk(...) { %r = musttail call i16 (...) @second(...)  ret i16 %r }
; => 2
define i16 @forwarded() { %r = call i16 (...) @thunk(i8 1, i16 2)  ret i16 %r }

@large = global [17 x i8] zeroinitializer
@small = global [16 x i8] zeroinitializer
; => 0
define i8 @large_globals_are_aligned() { %r = load i8, ptr @large, align 16  ret i8 %r }
; => undefined: misaligned
define i8 @small_ones_are_not() { %r = load i8, ptr @small, align 16  ret i8 %r }
; => undefined: out of bounds
define void @vast_length() { %n = shl i20000 1, 19000  call void @llvm.memset(ptr @word, i8 0, i20000 %n, i1 false)  ret void }
