"""Build and print a large mixed module with Wyvir and with llvmlite.

    python build_ir.py                       compare the two
    python build_ir.py wyvir|llvmlite        print the seconds of one run
    python build_ir.py wyvir|llvmlite --all  print the import's seconds, those, megabytes and a hash

Both sides run the same code, and must print the same text.
"""

import resource
import sys
import time
import zlib

FUNCTIONS = 2000
STAGES = 6
RUNS = 5
LIBRARIES = ("wyvir", "llvmlite")


def build(ir):
    """Return a module of loops over records, as a numeric front end would write them."""
    i1, i8, i32, i64, f64 = *map(ir.IntType, (1, 8, 32, 64)), ir.DoubleType()
    module = ir.Module("mixed")
    record = ir.LiteralStructType([i64, f64, ir.ArrayType(i32, 4)])
    signature = ir.FunctionType(f64, [record.as_pointer(), i64, f64])
    report = ir.Function(module, ir.FunctionType(i32, [i8.as_pointer()], var_arg=True), "printf")
    previous = ir.Function(module, signature, "external")

    def stage(builder, records, count, scale, total, number):
        before = builder.block
        loop, done = builder.append_basic_block("loop"), builder.append_basic_block("done")
        builder.branch(loop)
        builder.position_at_end(loop)
        index = builder.phi(i64, name="index")
        index.add_incoming(ir.Constant(i64, 0), before)
        key = builder.load(builder.gep(records, [index, i32(0)], inbounds=True), name="key")
        weight = builder.load(builder.gep(records, [index, i32(1)]), name="weight", align=8)
        mixed = builder.xor(builder.mul(key, ir.Constant(i64, 31 + number)), index)
        mixed = builder.add(mixed, builder.lshr(mixed, ir.Constant(i64, 7)), flags=("nuw",))
        slot = builder.gep(records, [index, i32(2), builder.and_(mixed, i64(3))])
        builder.store(builder.trunc(mixed, i32), slot)
        term = builder.fmul(builder.fadd(builder.sitofp(key, f64), weight), scale)
        is_small = builder.fcmp_ordered("<", term, ir.Constant(f64, 0.5 * number))
        with builder.if_else(is_small) as (then, otherwise):
            with then:
                builder.store(builder.fadd(builder.load(total), term), total)
            with otherwise:
                deeper = builder.call(previous, [records, builder.sub(count, i64(1)), term])
                is_odd = builder.trunc(key, i1)
                builder.store(builder.select(is_odd, deeper, weight), total)
        pair = builder.insert_value(ir.Constant(record, ir.Undefined), mixed, 0)
        following = builder.add(index, builder.extract_value(pair, 0), name="next")
        index.add_incoming(following, builder.block)
        builder.cbranch(builder.icmp_signed("<", following, count), loop, done)
        builder.position_at_end(done)

    for number in range(FUNCTIONS):
        function = ir.Function(module, signature, f"kernel{number}")
        function.attributes.add("nounwind")
        label = bytearray(f"kernel {number}: %f\n\0".encode())
        message = ir.GlobalVariable(module, ir.ArrayType(i8, len(label)), f"message{number}")
        message.linkage, message.global_constant = "private", True
        message.initializer = ir.Constant(message.value_type, label)
        builder = ir.IRBuilder(function.append_basic_block("entry"))
        total = builder.alloca(f64, name="total")
        builder.store(ir.Constant(f64, 0.0), total)
        for step in range(STAGES):
            stage(builder, *function.args, total, number % 97 + step)
        loud, quiet = builder.append_basic_block("loud"), builder.append_basic_block("quiet")
        switch = builder.switch(function.args[1], quiet)
        for case in range(3):
            switch.add_case(i64(case), loud)
        builder.position_at_end(loud)
        builder.call(report, [builder.bitcast(message, i8.as_pointer()), builder.load(total)])
        builder.branch(quiet)
        builder.position_at_end(quiet)
        builder.ret(builder.load(total))
        previous = function
    return module


def megabytes():
    """Return the most memory that this process has had."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run(library, everything=False):
    """Print the processor time that building and printing take, and perhaps all else."""
    start = time.process_time()
    ir = __import__(f"{library}.ir").ir
    imported, baseline = time.process_time(), megabytes()
    text = str(build(ir))
    seconds, memory = time.process_time() - imported, megabytes() - baseline
    if everything:
        print(f"{imported - start:.4f} {seconds:.4f} {memory:.1f} {zlib.crc32(text.encode())}")
    else:
        print(f"{seconds:.4f}")


def compare():
    """Print the medians of several runs of each library, which take turns."""
    import subprocess  # Late, since it loads much of what importing either library needs.

    samples = {library: [] for library in LIBRARIES}
    for library in LIBRARIES * RUNS:
        output = subprocess.check_output([sys.executable, __file__, library, "--all"])
        samples[library].append([float(word) for word in output.split()])
    if len({sample[3] for runs in samples.values() for sample in runs}) != 1:
        sys.exit("the two libraries printed different text")
    print("| | Wyvir | llvmlite | ratio |\n|---|--:|--:|--:|")
    for column, name in enumerate(["import, s", "build and print, s", "memory added, MB"]):
        ours, peer = (sorted(it[column] for it in runs)[RUNS // 2] for runs in samples.values())
        print(f"| {name} | {ours:g} | {peer:g} | {peer / ours:.1f} |")


if __name__ == "__main__":
    run(sys.argv[1], "--all" in sys.argv) if sys.argv[1:] else compare()
