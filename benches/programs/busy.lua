-- Keeps the interpreter busy with calls, tables, strings and arithmetic, and prints the seconds taken.
local start = os.clock()

local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end
assert(fibonacci(32) == 2178309)

local numbers, seed = {}, 1
for i = 1, 200000 do
  seed = (seed * 1103515245 + 12345) % 2147483648
  numbers[i] = seed
end
table.sort(numbers, function(a, b) return a > b end)

local counts = {}
for i = 1, 400000 do
  local word = ("w%d"):format(numbers[i % #numbers + 1] % 5000):upper():gsub("1", "one")
  counts[word] = (counts[word] or 0) + 1
end

local sum = 0.0
for i = 1, 10000000 do sum = sum + (i % 7) * 0.5 end
assert(sum > 0)

print(os.clock() - start)
