//! Between ROS's parameter values and JSON.

use r2r::rcl_interfaces::msg::{ParameterType, ParameterValue};
use serde_json::{Number, Value};

use crate::ros::without_zeros;

pub(super) fn finite(value: f64) -> Option<Value> {
    Number::from_f64(value).map(Value::Number)
}

pub(super) fn to_message(value: &Value) -> ParameterValue {
    let mut message = ParameterValue::default();
    message.type_ = match value {
        Value::Bool(value) => {
            message.bool_value = *value;
            ParameterType::PARAMETER_BOOL as u8
        }
        Value::Number(number) if let Some(integer) = number.as_i64() => {
            message.integer_value = integer;
            ParameterType::PARAMETER_INTEGER as u8
        }
        Value::Number(number) => {
            message.double_value = number.as_f64().unwrap_or_default();
            ParameterType::PARAMETER_DOUBLE as u8
        }
        Value::String(text) => {
            message.string_value = without_zeros(text);
            ParameterType::PARAMETER_STRING as u8
        }
        Value::Array(items) if items.iter().all(Value::is_string) => {
            message.string_array_value =
                items.iter().flat_map(Value::as_str).map(without_zeros).collect();
            ParameterType::PARAMETER_STRING_ARRAY as u8
        }
        Value::Array(items) => {
            message.double_array_value = items.iter().flat_map(Value::as_f64).collect();
            ParameterType::PARAMETER_DOUBLE_ARRAY as u8
        }
        Value::Null | Value::Object(_) => ParameterType::PARAMETER_NOT_SET as u8,
    };
    message
}

/// Whether `message` says what `current` is. In a file, an empty list has no type, and a number may lose its point.
pub(super) fn is_same(current: &Value, message: &ParameterValue) -> bool {
    let untyped = |message: &ParameterValue| {
        let integers = message.integer_array_value.iter().map(|&it| it as f64);
        ParameterValue {
            type_: 0,
            integer_array_value: Vec::new(),
            double_array_value: integers.chain(message.double_array_value.clone()).collect(),
            ..message.clone()
        }
    };
    let is_list = message.type_ >= ParameterType::PARAMETER_BYTE_ARRAY as u8;
    match current {
        Value::Array(_) => is_list && untyped(&to_message(current)) == untyped(message),
        _ => replacement(current, message).is_ok_and(|it| it == *current),
    }
}

/// The value in `message`, if it can take the place of `current`. An integer does for a double.
pub(super) fn replacement(
    current: &Value,
    message: &ParameterValue,
) -> Result<Value, &'static str> {
    const BOOL: u8 = ParameterType::PARAMETER_BOOL as u8;
    const INTEGER: u8 = ParameterType::PARAMETER_INTEGER as u8;
    const DOUBLE: u8 = ParameterType::PARAMETER_DOUBLE as u8;
    const STRING: u8 = ParameterType::PARAMETER_STRING as u8;
    match (to_message(current).type_, message.type_) {
        (BOOL, BOOL) => Ok(message.bool_value.into()),
        (BOOL, _) => Err("must be true or false"),
        (INTEGER, INTEGER) => Ok(message.integer_value.into()),
        (INTEGER, _) => Err("must be an integer"),
        (DOUBLE, INTEGER) => Ok((message.integer_value as f64).into()),
        (DOUBLE, DOUBLE) => finite(message.double_value).ok_or("must be a finite number"),
        (DOUBLE, _) => Err("must be a number"),
        (STRING, STRING) => Ok(message.string_value.clone().into()),
        (STRING, _) => Err("must be a string"),
        _ => Err("can only be set at start-up"),
    }
}
