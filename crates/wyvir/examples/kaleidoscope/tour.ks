# A tour of Kaleidoscope. Each expression at the top level prints its value.

def fib(n)
  if n < 2 then n else fib(n - 1) + fib(n - 2);

fib(20);

# Any function of the C library that takes and returns doubles.
extern sqrt(x);
def hypotenuse(a b) sqrt(a * a + b * b);
hypotenuse(3, 4);

# Operators of our own, with their precedences.
def unary-(x) 0 - x;
def unary!(x) if x then 0 else 1;
def binary: 1 (first second) second;
def binary> 10 (a b) b < a;
def binary| 5 (a b) if a then 1 else !!b;
-2 > 1 | 3 > 2;

# Variables can be assigned to. A loop tests its condition after the body.
def triangle(n)
  var total = 0 in
    (for i = 1, i < n in
      total = total + i) :
    total;

triangle(100);

# Declared first, two functions can call each other.
extern odd(n);
def even(n) if n < 1 then 1 else odd(n - 1);
def odd(n) if n < 1 then 0 else even(n - 1);
odd(7);

def stars(n) (for i = 1, i < n in putchard(42)) : putchard(10) : n;
stars(5);
