//! Types, literals and constants.

use super::{Resolver, TypeName, every};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits::MAX_COPIED_BYTES;
use crate::model::*;
use crate::syntax::{Kind, Node};
use crate::words;
use crate::yaml::Fallible;

const BUILT_IN: [(&str, Type); 7] = [
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("decimal", Type::Decimal),
    ("text", Type::Text),
    ("duration", Type::Duration),
    ("time", Type::Time),
    ("path", Type::Path),
];

pub fn built_in(name: &str) -> Option<Type> {
    BUILT_IN.into_iter().find(|(known, _)| *known == name).map(|(_, ty)| ty)
}

impl<'a> Resolver<'a, '_> {
    /// Any type. The limits of a list's items are left to the caller.
    pub(super) fn field_type(&mut self, node: &Node) -> Option<Type> {
        if let Some(item) = node.find(Kind::ty) {
            self.no_limits(item)?;
            return Some(Type::List(Box::new(self.field_type(item)?)));
        }
        let name = node.get(Kind::name);
        if let Some(subject) = node.find(Kind::subject) {
            return self.type_with_subject(name, &subject.children[1]);
        }
        match (built_in(name.text), self.report.peek(&self.types, name)) {
            (Some(ty), _) => Some(ty),
            (_, Some(TypeName::Enum(id))) => Some(Type::Enum(id)),
            (_, Some(TypeName::Record(id))) => Some(Type::Record(id)),
            (_, Some(TypeName::Facts(_))) => {
                self.mismatch(name.span, format!("expected a type, found the facts `{}`", name.text))
            }
            (_, Some(TypeName::Params(_))) => {
                self.mismatch(name.span, format!("a template's type is written `text({})`", name.text))
            }
            (None, None) if name.text == "pattern" => Some(Type::Checked(Meaning::Pattern(0))),
            (None, None) if name.text == "command" => Some(Type::Checked(Meaning::Command)),
            (None, None) if name.text == "setting" => Some(Type::Checked(Meaning::Setting)),
            (None, None) => {
                let declared = self
                    .types
                    .iter()
                    .filter(|(_, (meaning, _))| !matches!(meaning, TypeName::Facts(_) | TypeName::Params(_)));
                let known = declared.map(|(name, _)| *name).chain(BUILT_IN.map(|(name, _)| name));
                self.report.unknown(name, "a type", known)
            }
        }
    }

    /// The type of a column or constant.
    pub(super) fn value_type(&mut self, node: &Node) -> Option<Type> {
        self.no_limits(node)?;
        let ty = self.field_type(node)?;
        match item_of(&ty) {
            Type::Time | Type::Path | Type::Record(_) => {
                self.mismatch(node.span, format!("only a field, flag or setting can have the type `{}`", node.text))
            }
            _ => Some(ty),
        }
    }

    fn no_limits(&mut self, ty: &Node) -> Option<()> {
        match ty.find(Kind::limit) {
            Some(limit) => self.mismatch(limit.span, "only a field, flag or setting, or its items, can have limits"),
            None => Some(()),
        }
    }

    pub(super) fn constants(&mut self, nodes: &[&Node<'a>]) {
        fn named<'n, 'a>(value: &'n Node<'a>) -> Vec<&'n Node<'a>> {
            value.all(Kind::name).chain(value.all(Kind::value).flat_map(named)).collect()
        }
        let mut types = Vec::new();
        for (at, node) in nodes.iter().enumerate() {
            self.report.declare(&mut self.consts, node.get(Kind::name), ConstId(at), "constant");
            self.spec.consts.push(Const { name: self.report.name(node), ty: Type::Bool, value: Value::Bool(false) });
            self.broken.untyped.insert(Root::Const(ConstId(at)));
            types.push(node.find(Kind::ty).map(|ty| self.value_type(ty)));
        }
        let needs = |(node, ty): (&&Node, &Option<Option<Type>>)| {
            let of =
                ty.as_ref().and_then(|ty| if let Type::Enum(of) = item_of(ty.as_ref()?) { Some(*of) } else { None });
            let holds_names = ty.iter().flatten().any(|ty| matches!(item_of(ty), Type::Checked(it) if it.is_name()));
            let is_variant =
                |name: &&Node| holds_names || of.is_some_and(|of| self.variants[of.0].contains_key(name.text));
            let names = named(node.get(Kind::value)).into_iter().filter(|name| !is_variant(name));
            names.filter_map(|name| Some(self.consts.get(name.text)?.0.0)).collect()
        };
        let needs: Vec<_> = nodes.iter().zip(&types).map(needs).collect();
        let names: Vec<_> = self.spec.consts.iter().map(|constant| &constant.name).collect();
        for (at, _) in self.report.order(&names, &needs, "is defined by").into_iter().filter(|(_, cyclic)| !cyclic) {
            let node = nodes[at].get(Kind::value);
            let Some(ty) = types[at].take().unwrap_or_else(|| self.infer(node)) else { continue };
            let Some(value) = self.value(node, &ty) else { continue };
            (self.spec.consts[at].ty, self.spec.consts[at].value) = (ty, value);
            self.broken.untyped.remove(&Root::Const(ConstId(at)));
        }
    }

    fn infer(&mut self, node: &Node) -> Option<Type> {
        let first = &node.children[0];
        match first.kind {
            Kind::text | Kind::kw_file => Some(Type::Text),
            Kind::boolean => Some(Type::Bool),
            Kind::number => Some(self.number(first)?.0),
            Kind::name if self.consts.contains_key(first.text) => {
                self.constant(first, "a constant").map(|constant| self.spec[constant].ty.clone())
            }
            Kind::name => match self.variants.iter().position(|variants| variants.contains_key(first.text)) {
                Some(of) => {
                    let of = &self.spec.enums[of].name.text;
                    self.mismatch(first.span, format!("a variant needs its type: `const name: {of} = {}`", first.text))
                }
                None => self.constant(first, "a constant").and(None),
            },
            _ => {
                let items = every(node.all(Kind::value).map(|item| self.infer(item)))?;
                // Written types have a limit on their nesting; inferred ones could grow with each declaration.
                match items.iter().find(|&ty| *ty == Type::Decimal).or(items.first()) {
                    Some(Type::List(_)) => self.mismatch(node.span, "a list of lists needs its type: `[[int]]`"),
                    Some(item) => Some(Type::List(Box::new(item.clone()))),
                    None => self.mismatch(node.span, "an empty list needs its type: `const name: [text] = []`"),
                }
            }
        }
    }

    pub(super) fn constant(&mut self, name: &Node, what: &str) -> Option<ConstId> {
        let constant = self.report.find(&self.consts, name, what)?;
        (!self.broken.untyped.contains(&Root::Const(constant))).then_some(constant)
    }

    /// A `value` node as a value of the type `ty`.
    pub(super) fn value(&mut self, node: &Node, ty: &Type) -> Option<Value> {
        let first = &node.children[0];
        let (found, value) = match (first.kind, ty) {
            (Kind::name, Type::Checked(meaning)) if meaning.is_name() => (ty.clone(), Value::Text(first.text.into())),
            (Kind::text, _) => (Type::Text, Value::Text(self.text(first)?)),
            (Kind::kw_file, _) => (Type::Text, self.file_value(node)?),
            (Kind::boolean, _) => (Type::Bool, Value::Bool(first.text == "true")),
            (Kind::number, _) => self.number(first)?,
            (Kind::name, _) => self.named_value(first, ty)?,
            (_, Type::List(item)) => {
                return every(node.all(Kind::value).map(|node| self.value(node, item))).map(Value::List);
            }
            _ => return self.mismatch(node.span, format!("expected {}, found a list", self.describe(ty))),
        };
        let value = converted(value, &found, ty).or_else(|| {
            let (expected, found) = (self.describe(ty), self.describe(&found));
            self.mismatch(node.span, format!("expected {expected}, found {found}"))
        })?;
        // Raw text is meant as it stands.
        if !(*ty == Type::Text && first.kind == Kind::text && first.text.starts_with('r')) {
            self.note_texts(&value, ty, node.span);
        }
        Some(value)
    }

    fn named_value(&mut self, name: &Node, expected: &Type) -> Option<(Type, Value)> {
        let constant = match *expected {
            Type::Enum(of) if self.variants[of.0].contains_key(name.text) || !self.consts.contains_key(name.text) => {
                return Some((Type::Enum(of), Value::Variant(of, self.variant(of, name)?)));
            }
            _ if !self.consts.contains_key(name.text) && self.is_declared(name.text) => {
                return self
                    .mismatch(name.span, format!("expected {}, found `{}`", self.describe(expected), name.text));
            }
            _ => self.constant(name, "a constant")?,
        };
        self.spec.named_consts.insert(constant);
        if self.copied_bytes > MAX_COPIED_BYTES {
            return None;
        }
        if let Err(error) = self.count_copy(bytes(&self.spec[constant].value), || name.span) {
            self.report.diagnostics.push(*error);
        }
        Some((self.spec[constant].ty.clone(), self.spec[constant].value.clone()))
    }

    pub(super) fn count_copy(&mut self, bytes: usize, at: impl FnOnce() -> Span) -> Fallible<()> {
        self.copied_bytes += bytes;
        if self.copied_bytes <= MAX_COPIED_BYTES {
            return Ok(());
        }
        let message =
            format!("named constants and files stand for more than the limit of {} MiB", MAX_COPIED_BYTES >> 20);
        Err(Diagnostic::new(Code::TooLarge, at(), message).into())
    }

    fn is_declared(&self, name: &str) -> bool {
        self.members.contains_key(name) || self.variants.iter().any(|variants| variants.contains_key(name))
    }

    pub(super) fn variant(&mut self, of: EnumId, name: &Node) -> Option<VariantId> {
        // Only an enum whose catalogue could not be read has none, and that has been reported.
        if self.variants[of.0].is_empty() {
            return None;
        }
        self.report.peek(&self.variants[of.0], name).or_else(|| {
            let what = format!("a variant of `{}`", self.spec[of].name.text);
            self.report.unknown(name, &what, self.variants[of.0].keys().copied())
        })
    }

    /// A type in backticks. Records may not be in the model yet.
    pub(super) fn describe(&self, ty: &Type) -> String {
        match ty {
            Type::Record(_) => "a record".to_owned(),
            Type::List(_) if !self.can_name(ty) => "a list of records".to_owned(),
            _ => format!("`{}`", self.spec.type_text(ty)),
        }
    }

    fn can_name(&self, ty: &Type) -> bool {
        match ty {
            Type::List(item) => self.can_name(item),
            _ => !matches!(ty, Type::Record(_)),
        }
    }

    pub(super) fn number(&mut self, node: &Node) -> Option<(Type, Value)> {
        let number = words::number(node.text);
        if number.is_none() {
            let error =
                Diagnostic::new(Code::Syntax, node.span, format!("`{}` is not a number or duration", node.text));
            let help = "a number fits in 64 bits; a duration is a whole number and `ms`, `s`, `m`, `h` or `d`";
            self.report.diagnostics.push(error.help(help));
        }
        number
    }

    pub(super) fn text(&mut self, node: &Node) -> Option<String> {
        let quoted = node.text.trim_start_matches(['r', '#']).trim_end_matches('#');
        let inner = quoted[1..quoted.len() - 1].replace("\r\n", "\n");
        if node.text.starts_with('r') {
            return Some(inner);
        }
        let (mut text, mut rest) = (String::new(), inner.as_str());
        while let Some((plain, escaped)) = rest.split_once('\\') {
            text.push_str(plain);
            let mut characters = escaped.chars();
            let escape = characters.next()?;
            rest = characters.as_str();
            match escape {
                '"' | '\\' => text.push(escape),
                'n' => text.push('\n'),
                '\n' => rest = rest.trim_start_matches([' ', '\t']),
                _ => {
                    let error = Diagnostic::new(Code::Syntax, node.span, format!("`\\{escape}` is not an escape"));
                    self.report.diagnostics.push(error.help(r#"text takes `\"`, `\\` and `\n`; r"…" takes none"#));
                    return None;
                }
            }
        }
        Some(text + rest)
    }
}

pub fn bytes(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::Text(text) => text.len(),
            Value::List(items) => items.iter().map(bytes).sum(),
            _ => 0,
        }
}

pub fn item_of(ty: &Type) -> &Type {
    if let Type::List(item) = ty { item_of(item) } else { ty }
}

fn converted(value: Value, found: &Type, expected: &Type) -> Option<Value> {
    match (value, found, expected) {
        (value, ..) if found == expected => Some(value),
        (Value::Int(whole), _, Type::Decimal) => Some(Value::Decimal(whole as f64)),
        (text @ Value::Text(_), _, Type::Path) => Some(text),
        // It is checked again for its new place.
        (text @ Value::Text(_), _, Type::Checked(meaning)) if !meaning.is_name() => Some(text),
        (Value::List(items), Type::List(found), Type::List(expected)) => {
            items.into_iter().map(|item| converted(item, found, expected)).collect::<Option<_>>().map(Value::List)
        }
        _ => None,
    }
}
