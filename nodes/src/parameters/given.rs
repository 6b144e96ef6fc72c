//! The parameters on the command line and in parameter files.
//!
//! r2r's own reading passes over a file's sections such as `/**/native_node` without a word.
#![expect(unsafe_code, reason = "rcl is a C library, and r2r does not wrap this part of it")]

use anyhow::Result;
use headland_session::BadInput;
use r2r_rcl::*;
use serde_json::Value;

use super::Values;
use super::values::finite;
use crate::arguments::{self, Parsed};
use crate::rcl::{check, items, text, texts};

/// A section's name, and its parameters. `None` stands for a number that is not finite.
type Section = (String, Vec<(String, Option<Value>)>);

pub(crate) fn given(node: &r2r::Node) -> Result<Values> {
    let (name, full_name) = (node.name()?, node.fully_qualified_name()?);
    // rcl keeps an integer beside the decimal that should replace it, so each source is read alone.
    let mut sections: Vec<Section> = Vec::new();
    for source in arguments::parameter_sources(&arguments::all()) {
        for (section, values) in overrides(&Parsed::new(&source)?)? {
            match sections.iter_mut().find(|known| known.0 == section) {
                Some(known) => known.1.extend(values),
                None => sections.push((section, values)),
            }
        }
    }
    let is_own = |section: &str| section == name || fits(&parts(section), &parts(&full_name));
    let own = sections.into_iter().filter(|it| is_own(&it.0)).flat_map(|it| it.1);
    let checked = |(name, value): (String, Option<Value>)| match value {
        Some(value) => Ok((name, value)),
        None => Err(BadInput::new(format!("parameter {name} must be a finite number")).into()),
    };
    // rcl reads an empty list as no value. Every list is empty by default.
    let own: std::collections::BTreeMap<_, _> = own.collect();
    own.into_iter().filter(|it| it.1 != Some(Value::Null)).map(checked).collect()
}

fn parts(name: &str) -> Vec<&str> {
    name.split('/').filter(|part| !part.is_empty()).collect()
}

/// As in rclcpp, `*` stands for one part of a name, and `**` for any number.
fn fits(pattern: &[&str], name: &[&str]) -> bool {
    match (pattern, name) {
        (["**", rest @ ..], _) => (0..=name.len()).any(|skipped| fits(rest, &name[skipped..])),
        ([wanted, rest @ ..], [part, later @ ..]) => {
            (*wanted == "*" || wanted == part) && fits(rest, later)
        }
        _ => pattern.is_empty() && name.is_empty(),
    }
}

fn overrides(parsed: &Parsed) -> Result<Vec<Section>> {
    let (mut found, mut tree) = (Vec::new(), std::ptr::null_mut());
    // SAFETY: `tree` is null or rcl's own copy, whose arrays have the lengths stored beside them,
    // and which is freed only once all of it has been copied.
    unsafe {
        check(rcl_arguments_get_param_overrides(parsed.handle(), &mut tree))?;
        let Some(all) = tree.as_ref() else { return Ok(found) };
        let sections = items(all.node_names, all.num_nodes).iter();
        for (&section, its) in sections.zip(items(all.params, all.num_nodes)) {
            let names = items(its.parameter_names, its.num_params).iter().map(|&name| text(name));
            let values = items(its.parameter_values, its.num_params).iter().map(|it| value(it));
            found.push((text(section), names.zip(values).collect()));
        }
        rcl_yaml_node_struct_fini(tree);
    }
    Ok(found)
}

/// `None` if a number in it is not finite.
///
/// # Safety
/// rcl has filled in the variant.
unsafe fn value(variant: &rcl_variant_t) -> Option<Value> {
    // SAFETY: each pointer of such a variant is null or valid, and an array has `size` items.
    unsafe {
        Some(if let Some(&flag) = variant.bool_value.as_ref() {
            flag.into()
        } else if let Some(&integer) = variant.integer_value.as_ref() {
            integer.into()
        } else if let Some(&number) = variant.double_value.as_ref() {
            finite(number)?
        } else if !variant.string_value.is_null() {
            text(variant.string_value).into()
        } else if let Some(array) = variant.bool_array_value.as_ref() {
            items(array.values, array.size).into()
        } else if let Some(array) = variant.integer_array_value.as_ref() {
            items(array.values, array.size).into()
        } else if let Some(array) = variant.double_array_value.as_ref() {
            items(array.values, array.size).iter().map(|&it| finite(it)).collect::<Option<_>>()?
        } else {
            variant.string_array_value.as_ref().map_or(Value::Null, |array| texts(array).into())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{fits, parts};

    #[test]
    fn a_section_names_its_nodes_as_in_rclcpp() {
        let applies = |section| fits(&parts(section), &["farm", "field", "sim"]);
        assert!(
            ["/**", "/**/sim", "farm/field/sim", "/farm/*/*", "/**/farm/**"].map(applies)
                == [true; 5]
        );
        assert!(
            ["/*", "/*/sim", "/sim", "/**/field", "/farm/field/sim/*"].map(applies) == [false; 5]
        );
    }
}
