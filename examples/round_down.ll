; unsigned round_down(unsigned x) { return x / 8 * 8; }, as a front end emits it.
define i32 @round_down(i32 noundef %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %value = load i32, ptr %slot
  %quotient = udiv i32 %value, 8
  %rounded = mul i32 %quotient, 8
  ret i32 %rounded
}
