; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; A conditional store to a local may write back what was just loaded, if that leaves the memory as it is.

; CHECK-LABEL: @byte_among_poison(
; CHECK: br i1 %c
define i8 @byte_among_poison(i1 %c, i32 %x, i32 noundef %defined) {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot
  store i8 1, ptr %slot
  %old = load i32, ptr %slot, align 4
  br i1 %c, label %write, label %end
write:
  store i32 7, ptr %slot, align 4
  br label %end
end:
  %byte = load i8, ptr %slot
  ret i8 %byte
}

; CHECK-LABEL: @byte_among_defined_ones(
; CHECK: select i1 %c, i32 7, i32 %old
define i8 @byte_among_defined_ones(i1 %c, i32 %x, i32 noundef %defined) {
entry:
  %slot = alloca i32
  store i32 %defined, ptr %slot
  store i8 1, ptr %slot
  %old = load i32, ptr %slot, align 4
  br i1 %c, label %write, label %end
write:
  store i32 7, ptr %slot, align 4
  br label %end
end:
  %byte = load i8, ptr %slot
  ret i8 %byte
}

; CHECK-LABEL: @data_in_padding(
; CHECK: br i1 %c
define i8 @data_in_padding(i1 %c, i32 %x, i32 noundef %defined) {
entry:
  %slot = alloca i32
  store i32 -1, ptr %slot
  %old = load { i8, i16 }, ptr %slot, align 4
  br i1 %c, label %write, label %end
write:
  store { i8, i16 } zeroinitializer, ptr %slot, align 4
  br label %end
end:
  %byte = load i8, ptr %slot
  ret i8 %byte
}

; CHECK-LABEL: @data_in_spare_bits(
; CHECK: br i1 %c
define i8 @data_in_spare_bits(i1 %c, i32 %x, i32 noundef %defined) {
entry:
  %slot = alloca i32
  store i8 6, ptr %slot
  %old = load i1, ptr %slot, align 4
  br i1 %c, label %write, label %end
write:
  store i1 true, ptr %slot, align 4
  br label %end
end:
  %byte = load i8, ptr %slot
  ret i8 %byte
}

; CHECK-LABEL: @dead_slot(
; CHECK: br i1 %c
define i8 @dead_slot(i1 %c, i32 %x, i32 noundef %defined) {
entry:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  %old = load i32, ptr %slot, align 4
  br i1 %c, label %write, label %end
write:
  store i32 7, ptr %slot, align 4
  br label %end
end:
  %byte = load i8, ptr %slot
  ret i8 %byte
}

; CHECK-LABEL: @slot_not_yet_alive(
; CHECK: br i1 %c
define i8 @slot_not_yet_alive(i1 %c, i32 %x, i32 noundef %defined) {
entry:
  %slot = alloca i32
  %first = icmp eq i32 %x, 0
  br i1 %first, label %start, label %test
start:
  call void @llvm.lifetime.start.p0(ptr %slot)
  br label %test
test:
  %old = load i32, ptr %slot, align 4
  br i1 %c, label %write, label %end
write:
  store i32 7, ptr %slot, align 4
  br label %end
end:
  %byte = load i8, ptr %slot
  ret i8 %byte
}

; CHECK-LABEL: @slot_alive_on_every_way(
; CHECK: select i1 %c, i32 7, i32 %old
define i8 @slot_alive_on_every_way(i1 %c, i32 %x, i32 noundef %defined) {
entry:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  %first = icmp eq i32 %x, 0
  br i1 %first, label %restart, label %test
restart:
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %slot)
  br label %test
test:
  %old = load i32, ptr %slot, align 4
  br i1 %c, label %write, label %end
write:
  store i32 7, ptr %slot, align 4
  br label %end
end:
  %byte = load i8, ptr %slot
  ret i8 %byte
}
