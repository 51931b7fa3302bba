use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{TargetData, TargetTriple};
use inkwell::{AddressSpace, IntPredicate};
use wyvir_bench_inkwell::{FUNCTIONS, LAYOUT, ROUNDS, TRIPLE, measure};

fn build(context: &Context) -> Result<Module<'_>, Box<dyn std::error::Error>> {
    let (module, b) = (context.create_module("bench"), context.create_builder());
    module.set_triple(&TargetTriple::create(TRIPLE));
    module.set_data_layout(&TargetData::create(LAYOUT).get_data_layout());
    let (i64, f64) = (context.i64_type(), context.f64_type());
    let helper = module.add_function("helper", i64.fn_type(&[i64.into(), i64.into()], false), None);
    let signature =
        i64.fn_type(&[i64.into(), context.ptr_type(AddressSpace::default()).into()], false);
    for function in 0..FUNCTIONS {
        let function = module.add_function(&format!("f{function}"), signature, None);
        b.position_at_end(context.append_basic_block(function, "entry"));
        let mut x = function.get_nth_param(0).unwrap().into_int_value();
        let array = function.get_nth_param(1).unwrap().into_pointer_value();
        for round in 0..ROUNDS {
            let [then, otherwise, join] =
                [(); 3].map(|()| context.append_basic_block(function, ""));
            let index = b.build_and(x, i64.const_int(255, false), "")?;
            // SAFETY: the index is valid for the type.
            let address = unsafe { b.build_gep(i64, array, &[index], "")? };
            let loaded = b.build_load(i64, address, "")?.into_int_value();
            let sum = b.build_int_nsw_add(loaded, i64.const_int(round, false), "")?;
            let product = b.build_int_mul(sum, x, "")?;
            let less = b.build_int_compare(IntPredicate::SLT, product, loaded, "")?;
            b.build_conditional_branch(less, then, otherwise)?;

            b.position_at_end(then);
            let real = b.build_signed_int_to_float(product, f64, "")?;
            let scaled = b.build_float_mul(real, f64.const_float(1.5), "")?;
            let moved = b.build_float_add(scaled, real, "")?;
            let first = b.build_float_to_signed_int(moved, i64, "")?;
            b.build_unconditional_branch(join)?;

            b.position_at_end(otherwise);
            let shifted = b.build_right_shift(product, i64.const_int(3, false), false, "")?;
            let call = b.build_call(helper, &[shifted.into(), sum.into()], "")?;
            let second = call.try_as_basic_value().unwrap_basic();
            b.build_unconditional_branch(join)?;

            b.position_at_end(join);
            let merged = b.build_phi(i64, "")?;
            merged.add_incoming(&[(&first, then), (&second, otherwise)]);
            let mixed = b.build_xor(merged.as_basic_value().into_int_value(), x, "")?;
            let chosen = b.build_select(less, mixed, sum, "")?.into_int_value();
            b.build_store(address, chosen)?;
            x = b.build_int_sub(chosen, index, "")?;
        }
        b.build_return(Some(&x))?;
    }
    Ok(module)
}

fn main() {
    let context = Context::create();
    measure(|| build(&context).unwrap(), |module| module.to_string());
}
