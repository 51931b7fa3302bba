"""`wyvir.llvmpy.core`: building IR."""

import io

import pytest

from wyvir.llvmpy import LLVMException, core
from wyvir.llvmpy.core import Builder, Constant, Module, Type, TypeHandle

i1, i8, i32, i64, double = Type.int(1), Type.int(8), Type.int(), Type.int(64), Type.double()


def k(n, ty=i32):
    return Constant.real(ty, n) if ty.kind != core.TYPE_INTEGER else Constant.int(ty, n)


def lanes(*numbers, ty=i32):
    return Constant.vector([k(n, ty) for n in numbers])


def start(result, *params):
    function = Module.new("m").add_function(Type.function(result, params), "f")
    return function, Builder.new(function.append_basic_block("entry"))


def test_each_type_has_its_kind_and_text():
    types = {
        "VOID": (Type.void(), "void"),
        "FLOAT": (Type.float(), "float"),
        "DOUBLE": (double, "double"),
        "X86_FP80": (Type.x86_fp80(), "x86_fp80"),
        "FP128": (Type.fp128(), "fp128"),
        "PPC_FP128": (Type.ppc_fp128(), "ppc_fp128"),
        "LABEL": (Type.label(), "label"),
        "INTEGER": (i32, "i32"),
        "FUNCTION": (Type.function(i32, [i8], True), "i32 (i8, ...)"),
        "STRUCT": (Type.packed_struct([i8, i32]), "<{i8, i32}>"),
        "ARRAY": (Type.array(i8, 3), "[3 x i8]"),
        "POINTER": (Type.pointer(i8, 1), "i8 addrspace(1)*"),
        "OPAQUE": (Type.opaque(), '%"opaque.'),
        "VECTOR": (Type.vector(i8, 4), "<4 x i8>"),
    }
    for number, (name, (ty, text)) in enumerate(types.items()):
        assert ty.kind == getattr(core, f"TYPE_{name}") == number
        assert str(ty).startswith(text)
    function, struct, array, pointer, _, vector = (ty for ty, _ in list(types.values())[8:])
    assert (function.return_type.width, function.vararg) == (32, True)
    assert (function.args, function.arg_count) == ([i8], 1)
    assert (struct.packed, struct.elements, struct.element_count) == (True, [i8, i32], 2)
    assert (array.element, array.count, vector.element, vector.count) == (i8, 3, i8, 4)
    assert (pointer.pointee, pointer.address_space) == (i8, 1)
    assert Type.label() == Type.label() != i8


def test_types_that_are_refined_late_reach_the_module():
    module, first, second = Module.new("m"), TypeHandle.new(Type.opaque()), Type.opaque()
    module.add_global_variable(Type.pointer(first.type), "head")
    struct = Type.struct([Type.pointer(second)])
    first.type.refine(struct)
    second.refine(Type.struct([Type.pointer(first.type)]))
    assert first.type == struct
    assert first.type.kind == core.TYPE_STRUCT
    assert str(module).count("= type {") == 2
    module.verify()


def test_a_module_is_written_and_read():
    module = Module.new("m")
    module.target, module.data_layout = "wasm32", "e-p:32:32"
    variable = module.add_global_variable(i32, "v")
    variable.initializer = k(7)
    function = module.add_function(Type.function(i32, []), "f")
    assert module.add_function(Type.function(i32, []), "f").name == "f.1"
    assert isinstance(module.add_alias(variable, "w"), core.GlobalValue)
    assert module.get_function_named("f") is function
    module.add_type_name("pair", Type.struct([i32, i32]))
    module.add_type_name("word", i32)
    assert '%"pair" = type {i32, i32}' in str(module)
    bitcode = io.BytesIO()
    module.to_bitcode(bitcode)
    text = io.StringIO(str(module))
    for copy in Module.from_bitcode(io.BytesIO(bitcode.getvalue())), Module.from_assembly(text):
        assert (copy.target, copy.data_layout[:9]) == ("wasm32", "e-p:32:32")
        assert copy.global_variables == [copy.get_global_variable_named("v")] == [variable]
        assert copy.functions == module.functions
        assert copy.global_variables[0].initializer == k(7)
    module.delete_type_name("pair")
    assert "pair" not in str(module)


def test_values_have_llvm_pys_classes():
    assert core.Function.__mro__[1:4] == (core.GlobalValue, Constant, core.Value)
    assert issubclass(core.GlobalVariable, core.GlobalValue)
    f, b = start(i32, i32)
    [x], [entry] = f.args, f.basic_blocks
    x.name, f.name = "x", "g"
    done, one = f.append_basic_block("done"), f.append_basic_block("one")
    call = b.call(f, [x], "again")
    switch = b.switch(call, done)
    switch.add_case(k(1), one)
    b.position_at_end(one)
    b.branch(done)
    b.position_at_end(done)
    ret = b.ret(x)
    b.position_before(ret)
    spare = b.add(x, k(1))
    b.position_at_beginning(done)
    phi = b.phi(i32)
    phi.add_incoming(x, entry)
    phi.add_incoming(k(2), one)
    f.verify()
    assert str(call) == '%"again" = call i32 @"g"(i32 %"x")'
    classes = [core.CallOrInvokeInstruction, core.SwitchInstruction]
    assert [type(it) for it in entry.instructions] == classes
    assert [type(it) for it in (x, entry, phi)] == [core.Argument, core.BasicBlock, core.PHINode]
    assert (spare.operands, call.operands, spare.type) == ([x, k(1)], [f, x], i32)
    assert (phi.incoming_count, phi.get_incoming_value(1), phi.get_incoming_block(1)) == (
        2,
        k(2),
        one,
    )
    spare.erase()
    assert [it.opcode for it in done.instructions] == ["phi", "ret"]
    with pytest.raises(LLVMException, match="erased"):
        b.neg(spare)


def named(prefix):
    return [getattr(core, name) for name in dir(core) if name.startswith(prefix)]


@pytest.mark.parametrize(
    ("field", "prefix"),
    [("linkage", "LINKAGE_"), ("visibility", "VISIBILITY_"), ("calling_convention", "CC_")],
)
def test_each_setting_is_read_back_from_the_assembly(field, prefix):
    for setting in named(prefix):
        f, b = start(Type.void())
        b.ret_void()
        setattr(f, field, setting)
        assert getattr(Module.from_assembly(io.StringIO(str(f))).functions[0], field) == setting


def test_each_attribute_is_added_and_removed():
    f, b = start(i32, Type.pointer(i32))
    call, plain = b.call(f, f.args), str(f)
    for attribute in filter(None, named("ATTR_")):
        f.args[0].add_attribute(attribute)
        call.add_parameter_attribute(1, attribute)
        assert str(f) != plain
        f.args[0].remove_attribute(attribute)
        call.remove_parameter_attribute(1, attribute)
        assert str(f) == plain
    b.ret(call)
    f.add_attribute(core.ATTR_NO_UNWIND | core.ATTR_READONLY)
    assert "nounwind readonly" in str(f)
    f.module.verify()


def test_constants_are_spelled_as_llvm_spells_them():
    texts = {
        "i8 -1": [k(255, i8), Constant.all_ones(i8), k(0, i8).not_(), k(1, i8).neg()],
        "i1 true": [k(1, i1), k(1).icmp(core.IPRED_SLT, k(2))],
        "i32 0": [Constant.null(i32)],
        "i32 undef": [Constant.undef(i32)],
        "double -1.500000e+00": [k(-1.5, double), k("-1.5", double), k(1.5, double).neg()],
        "fp128 0xL999999999999999A3FFB999999999999": [k("0.1", Type.fp128())],
        "x86_fp80 0xKBFFBCCCCCCCCCCCCCCCD": [k("-0.1", Type.x86_fp80())],
        '[2 x i8] c"a\\00"': [Constant.stringz("a"), Constant.string(b"a\0")],
        "[2 x i32] [i32 1, i32 2]": [Constant.array(i32, [k(1), k(2)])],
        "{i32, i8} {i32 1, i8 2}": [Constant.struct([k(1), k(2, i8)])],
        "<{i32}> <{i32 1}>": [Constant.packed_struct([k(1)])],
        "i32 2": [lanes(1, 2).extract_element(k(1)), k(0, i1).select(k(1), k(2))],
        "<2 x i32> <i32 -1, i32 0>": [
            lanes(-1, 0),
            lanes(-1, 5).insert_element(k(0), k(1)),
            lanes(0, 1).shuffle_vector(lanes(2, -1), lanes(3, 0)),
            lanes(1, 2).vicmp(core.IPRED_EQ, lanes(1, 3)),
            lanes(1, 2, ty=Type.float()).vfcmp(core.RPRED_OLT, lanes(2, 2, ty=Type.float())),
        ],
    }
    for text, constants in texts.items():
        assert [str(constant) for constant in constants] == [text] * len(constants)


def test_text_may_be_out_of_a_doubles_range():
    wide = Type.fp128()
    product = k("1e-400", wide).mul(k("1e400", wide))
    assert product.fptrunc(double) == k(1, double)


def test_what_llvm_removed_takes_todays_form():
    f, b = start(Type.struct([i32, i32]), Type.pointer(i8))
    b.free(b.malloc(double))
    pair = b.call(f, f.args)
    b.vicmp(core.IPRED_EQ, lanes(1, 2), lanes(1, 3))
    mask = b.vfcmp(core.RPRED_OEQ, lanes(1, 2, ty=double), lanes(1, 3, ty=double))
    b.ret_many([b.getresult(pair, 1), b.vaarg(f.args[0], i32)])
    assert mask.type == Type.vector(i64, 2)
    assert " ".join(it.opcode for it in f.basic_blocks[0].instructions) == (
        "call bitcast bitcast call call icmp sext fcmp sext extractvalue va_arg"
        " insertvalue insertvalue ret"
    )
    f.module.verify()


def test_invoke_gets_a_landing_pad():
    f, b = start(i32)
    normal, caught = f.append_basic_block("normal"), f.append_basic_block("caught")
    b.invoke(f, [], normal, caught)
    Builder.new(normal).unreachable()
    b.position_at_end(caught)
    phi = b.phi(i32)
    phi.add_incoming(k(1), f.basic_blocks[0])
    b.ret(phi)
    f.module.verify()
    assert "landingpad" in str(f)


def test_a_deleted_functions_name_is_free():
    f, _ = start(i32)
    module = f.module
    f.delete()
    assert module.add_function(Type.function(i8, []), "f").name == "f"
    with pytest.raises(LLVMException, match="deleted"):
        f.append_basic_block("late")


def spelled_then_renamed(f, b):
    b.ret(f.ptrtoint(i32))
    f.name = "g"


def contains_itself(f, b):
    opaque = Type.opaque()
    opaque.refine(Type.struct([Type.array(opaque, 1)]))


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda f, b: Module("m"), "static method"),
        (lambda f, b: b.unwind(), "resume"),
        (lambda f, b: b.add(k(1), 2), "expected Value, got int"),
        (lambda f, b: b.add(k(1), k(1, i8)), "i8"),
        (lambda f, b: b.icmp(core.RPRED_OLT, k(1), k(1)), "IPRED_"),
        (lambda f, b: b.fcmp(core.RPRED_OLT, k(1), k(1)), "cannot compare"),
        (lambda f, b: b.load(k(1)), "PointerType"),
        (lambda f, b: b.call(start(i32)[0], []), "another module"),
        (lambda f, b: b.ret(start(i32)[0].ptrtoint(i32)), "another module"),
        (lambda f, b: b.neg(b.neg(k(1))).operands[1].erase(), "uses it"),
        (lambda f, b: Builder.new().ret_void(), "no position"),
        (lambda f, b: f.module.verify(), "entry|instruction"),
        (lambda f, b: f.module.get_global_variable_named("f"), "no variable"),
        (lambda f, b: f.module.delete_type_name("t"), "`t`"),
        (lambda f, b: Module.from_assembly(io.StringIO("junk")), "1:1"),
        (lambda f, b: Module.from_bitcode("file.bc"), "open file"),
        (lambda f, b: k(256, i8), "does not fit"),
        (lambda f, b: k(1).zext(i8), "zext"),
        (lambda f, b: Constant.array(i8, [k(1)]), "type i8"),
        (lambda f, b: Constant.sizeof(i8).mul(k(2, i64)), "use a Builder"),
        (lambda f, b: i32.refine(i8), "only an opaque"),
        (lambda f, b: Type.opaque().refine(i8), "only to a struct"),
        (contains_itself, "contain itself"),
        (spelled_then_renamed, "cannot be renamed"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    with pytest.raises(LLVMException, match=words):
        mistake(*start(i32))
