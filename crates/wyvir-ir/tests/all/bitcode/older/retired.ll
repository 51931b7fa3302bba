; The source of `retired-19.bc`. Its last function alone is that of `typed-14.bc`.
source_filename = "retired.c"

@cell = global i8 0

define { i64, i64 } @scaled(x86_mmx %unused) {
  ret { i64, i64 } { i64 1, i64 add (i64 mul (i64 ptrtoint (ptr @cell to i64), i64 3), i64 1) }
}

define void @nothing() {
  ret void
}
