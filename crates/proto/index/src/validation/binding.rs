//! Values as CEL sees them.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use ::cel::ExecutionError;
use ::cel::common::traits::{Container, Indexer};
use ::cel::common::types::{
    CelBool, CelBytes, CelDouble, CelDuration, CelInt, CelList, CelMap, CelMapKey, CelNull,
    CelString, CelTimestamp, CelUInt, DYN_TYPE, Type as CelType,
};
use ::cel::common::value::{CowVal, Val};

use super::value::{Fields, Value, ValueType};
use crate::schema::{Field, Message};

pub(super) fn bind<'a>(value: &Value, value_type: &ValueType<'a>) -> Box<dyn Val + 'a> {
    let element = value_type.element_type();
    match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(flag) => Box::new(CelBool::from(*flag)),
        Value::Int(number) => Box::new(CelInt::from(*number)),
        Value::Uint(number) => Box::new(CelUInt::from(*number)),
        Value::Float(number) => Box::new(CelDouble::from(*number)),
        Value::String(text) => Box::new(CelString::from(text.clone())),
        Value::Bytes(bytes) => Box::new(CelBytes::from(bytes.clone())),
        Value::Duration(span) => Box::new(CelDuration::from(*span)),
        Value::Timestamp(time) => Box::new(CelTimestamp::from(time.fixed_offset())),
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(|it| bind(it, &element)).collect();
            Box::new(CelList::from(items))
        }
        Value::Map(pairs) => {
            let pairs = pairs.iter().filter_map(|(key, value)| {
                let key = CelMapKey::try_from(bind(key, &element)).ok()?;
                Some((key, bind(value, &element)))
            });
            Box::new(CelMap::from(pairs.collect::<HashMap<_, _>>()))
        }
        Value::Message(fields) => match value_type.message() {
            Some(message) => Box::new(BoundMessage {
                message,
                fields: Arc::new(fields.clone()),
                cel_type: Arc::new(CelType::new_struct(message.full_name().to_owned())),
            }),
            None => Box::new(CelNull),
        },
    }
}

/// A field is bound when it is read, since the defaults of a recursive message have no end.
#[derive(Clone)]
struct BoundMessage<'a> {
    message: Message<'a>,
    fields: Arc<Fields>,
    cel_type: Arc<CelType>,
}

impl<'a> BoundMessage<'a> {
    fn field(&self, name: &dyn Val) -> Result<(Field<'a>, Option<&Value>), ExecutionError> {
        let name = name.downcast_ref::<CelString>().map_or("", |it| it.inner());
        let field = self.message.fields().find(|it| it.name() == name);
        let field = field.ok_or_else(|| ExecutionError::NoSuchKey(Arc::new(name.to_owned())))?;
        Ok((field, self.fields.get(name)))
    }

    fn read(&self, name: &dyn Val) -> Result<Box<dyn Val + 'a>, ExecutionError> {
        let (field, value) = self.field(name)?;
        let value_type = ValueType::of(field);
        Ok(match value {
            Some(value) => bind(value, &value_type),
            None => bind(&Value::default_of(field), &value_type),
        })
    }

    fn has_same_field(&self, other: &dyn Val, field: Field) -> Option<bool> {
        let name = CelString::from(field.name());
        let is_set = self.contains(&name).ok()?;
        Some(
            other.as_container()?.contains(&name).ok()? == is_set
                && (!is_set
                    || (self.read(&name).ok()?).equals(&*other.as_indexer()?.get(&name).ok()?)),
        )
    }
}

impl fmt::Debug for BoundMessage<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.message.full_name())
    }
}

impl Val for BoundMessage<'_> {
    fn get_type(&self) -> &CelType {
        &self.cel_type
    }

    fn cel_type() -> &'static CelType {
        &DYN_TYPE
    }

    fn as_container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other.get_type() == self.get_type()
            && (self.message.fields()).all(|it| self.has_same_field(other, it) == Some(true))
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }
}

impl Container for BoundMessage<'_> {
    fn contains(&self, name: &dyn Val) -> Result<bool, ExecutionError> {
        let (field, value) = self.field(name)?;
        Ok(value.is_some_and(|it| field.has_presence() || !it.is_zero()))
    }
}

impl<'a> Indexer for BoundMessage<'a> {
    fn get<'b, 'v>(&'b self, name: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let message: &BoundMessage<'v> = self;
        Ok(CowVal::Owned(message.read(name)?))
    }

    fn steal<'v>(self: Box<Self>, name: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        Ok(self.get(name)?.into_owned())
    }
}
