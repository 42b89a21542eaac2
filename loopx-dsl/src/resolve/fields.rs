//! Records and settings, and the form that their fields share with flags.

use super::conditions::Scope;
use super::values::item_of;
use super::{Names, Resolver};
use crate::diagnostic::Code;
use crate::eval;
use crate::model::*;
use crate::syntax::{Kind, Node};

impl<'a> Resolver<'a, '_> {
    pub(super) fn records(&mut self, nodes: &[&Node<'a>]) {
        for node in nodes {
            let record = self.record(node);
            self.spec.records.push(record);
        }
        fn inner(ty: &Type) -> Option<usize> {
            match ty {
                Type::Record(record) => Some(record.0),
                Type::List(item) => inner(item),
                _ => None,
            }
        }
        let records = self.spec.records.iter();
        let needs = |record: &Record| record.fields.iter().filter_map(|field| inner(&field.ty)).collect();
        let (names, needs): (Vec<_>, Vec<_>) = records.map(|record| (&record.name, needs(record))).unzip();
        self.report.order(&names, &needs, "contains");
    }

    fn record(&mut self, node: &Node<'a>) -> Record {
        let (name, set) = (self.report.name(node), FactSetId(self.spec.fact_sets.len()));
        let (mut names, mut fields, mut facts) = (Names::new(), Vec::new(), Vec::new());
        for item in node.all(Kind::field) {
            self.report.declare(&mut names, item.get(Kind::name), (), "field");
            let name = self.report.name(item);
            let field = self.field(item, name.clone());
            let seen_as = match field.as_ref().map(|field| (&field.ty, field.optional)) {
                Some((ty @ Type::Enum(_), false)) => ty.clone(),
                Some((Type::Bool | Type::List(_), _) | (_, true)) => Type::Bool,
                Some(_) => {
                    fields.extend(field.map(|field| (item, field)));
                    continue;
                }
                None => {
                    self.broken.untyped.insert(Root::Fact(FactId(self.spec.facts.len())));
                    Type::Bool
                }
            };
            facts.push(FactId(self.spec.facts.len()));
            self.spec.facts.push(Fact { name, set, kind: FactKind::Input(seen_as), origin: None });
            fields.extend(field.map(|field| (item, field)));
        }
        let scope = Scope::Fields(&facts);
        for (item, field) in &mut fields {
            let mut when = |keyword| self.guard(item.all(Kind::limit).find(|limit| limit.has(keyword))?, scope);
            (field.required_when, field.only_when) = (when(Kind::kw_required), when(Kind::kw_only));
        }
        let requirements = node.all(Kind::requirement).filter_map(|claim| self.claim(claim, scope)).collect();
        let of_record = Some(RecordId(self.spec.records.len()));
        self.spec.fact_sets.push(FactSet {
            name: name.clone(),
            includes: vec![],
            facts,
            assumptions: vec![],
            of_record,
            sources: vec![],
        });
        let max_bytes = node.find(Kind::value).and_then(|value| self.count(value));
        let fields = fields.into_iter().map(|(_, field)| field).collect();
        Record { name, open: node.has(Kind::kw_open), max_bytes, fields, facts: set, requirements }
    }

    pub(super) fn settings(&mut self, nodes: &[&Node<'a>]) {
        for node in nodes {
            let name = self.report.name(node);
            let Some(field) = self.field(node, name) else {
                self.report.unparsed.insert(node.get(Kind::name).text);
                continue;
            };
            if self.report.declare(
                &mut self.settings,
                node.get(Kind::name),
                SettingId(self.spec.settings.len()),
                "setting",
            ) {
                self.spec.settings.push(field);
            }
        }
    }

    /// A field, flag or setting, less the conditions that need a whole record. None if its type is unknown.
    pub(super) fn field(&mut self, node: &Node<'a>, name: Name) -> Option<Field> {
        let written = node.get(Kind::ty);
        let (ty, optional) = (self.field_type(written)?, node.has(Kind::question));
        let names_setting = *item_of(&ty) == Type::Checked(Meaning::Setting);
        let ty = match (item_of(&ty), &ty) {
            (_, Type::List(_)) if names_setting => Type::List(Box::new(Type::Text)),
            _ if names_setting => Type::Text,
            (Type::Checked(_), _) => {
                return self.mismatch(written.span, format!("only a constant or a column can be `{}`", written.text));
            }
            _ => ty,
        };
        let default = node.find(Kind::value).and_then(|value| match optional {
            true => self.mismatch(value.span, "a default makes the `?` pointless: keep one of them"),
            false => self.value(value, &ty),
        });
        let mut field = Field {
            name,
            ty,
            optional,
            default,
            limits: Limits::default(),
            item_limits: Limits::default(),
            required_when: None,
            only_when: None,
            flag: FlagStyle { positional: node.has(Kind::positional), names_setting, ..FlagStyle::default() },
        };
        for (holder, of_items) in [(written, true), (node, false)] {
            let mut seen = Names::new();
            for limit in holder.all(Kind::limit) {
                self.report.declare(&mut seen, &limit.children[0], (), "limit");
                self.limit(limit, node.kind == Kind::field, of_items, &mut field);
            }
        }
        let spellings = node.children.windows(2).filter(|pair| pair[0].kind == Kind::bar).map(|pair| &pair[1]);
        for spelling in spellings {
            match (spelling.text.strip_prefix("--"), field.flag.short) {
                (Some(long), _) => field.flag.aliases.push(long.replace('_', "-")),
                (None, None) => field.flag.short = spelling.text.chars().last(),
                (None, Some(_)) => self.report.error(Code::DuplicateName, spelling.span, "a flag has one short name"),
            }
        }
        self.check_limits(&field, node);
        Some(field)
    }

    fn limit(&mut self, node: &Node, in_record: bool, of_items: bool, field: &mut Field) -> Option<()> {
        let (keyword, argument) = (&node.children[0], node.last());
        // These say nothing about a list as a whole, so after a list they too are about its items.
        let about_values = matches!(keyword.kind, Kind::kw_is | Kind::kw_matches | Kind::kw_where | Kind::kw_public);
        let (ty, limits) = match &field.ty {
            Type::List(item) if of_items || about_values => (&**item, &mut field.item_limits),
            ty => (ty, &mut field.limits),
        };
        let (is_text, styles_flag) = (matches!(ty, Type::Text | Type::Path), !in_record && !of_items);
        match (keyword.kind, ty) {
            (
                Kind::kw_min | Kind::kw_max,
                Type::Text | Type::Path | Type::List(_) | Type::Int | Type::Decimal | Type::Duration,
            ) => {
                let bound = match ty {
                    Type::Int | Type::Decimal | Type::Duration => self.value(argument, ty)?,
                    _ => Value::Int(self.count(argument)?.cast_signed()),
                };
                *(if keyword.kind == Kind::kw_min { &mut limits.min } else { &mut limits.max }) = Some(bound);
            }
            (Kind::kw_total, Type::List(item)) if matches!(**item, Type::Text | Type::Path) => {
                limits.total = self.count(argument);
            }
            (Kind::kw_is, _) if is_text => limits.is = self.text_value(argument),
            (Kind::kw_matches, _) if is_text => limits.matches = self.pattern(argument),
            (Kind::kw_public, _) if is_text => limits.public = true,
            (Kind::kw_where, &Type::Enum(of)) => limits.variants = self.allowed(argument, &field.name, of),
            (Kind::kw_required | Kind::kw_only, _) if in_record && !of_items => {}
            (Kind::kw_json, _) if styles_flag => field.flag.json = true,
            (Kind::kw_hidden, _) if styles_flag => field.flag.hidden = true,
            (Kind::kw_ignored, _) if styles_flag => field.flag.ignored = true,
            (Kind::kw_once, _) if styles_flag => field.flag.once = true,
            (Kind::kw_value, _) if styles_flag => field.flag.value_name = self.text_value(argument),
            (Kind::kw_env, _) if styles_flag => field.flag.env = self.text_value(argument),
            (kind, _) => {
                let why = match kind {
                    Kind::kw_required | Kind::kw_only => "is only for the fields of a record".to_owned(),
                    Kind::kw_json
                    | Kind::kw_hidden
                    | Kind::kw_once
                    | Kind::kw_ignored
                    | Kind::kw_value
                    | Kind::kw_env => "is only for flags and settings".into(),
                    _ => format!("does not apply to {}", self.describe(ty)),
                };
                return self.mismatch(keyword.span, format!("`{}` {why}", keyword.text));
            }
        }
        Some(())
    }

    fn count(&mut self, node: &Node) -> Option<u64> {
        let Value::Int(count) = self.value(node, &Type::Int)? else { return None };
        u64::try_from(count).ok().or_else(|| self.mismatch(node.span, "a size cannot be negative"))
    }

    fn text_value(&mut self, node: &Node) -> Option<String> {
        if let Value::Text(text) = self.value(node, &Type::Text)? { Some(text) } else { None }
    }

    fn pattern(&mut self, node: &Node) -> Option<String> {
        let pattern = self.text_value(node)?;
        if let Err(error) = regex_lite::Regex::new(&pattern) {
            self.report.error(Code::Syntax, node.span, format!("the pattern is not valid: {error}"));
            return None;
        }
        Some(pattern)
    }

    /// The variants that pass a `where`, found by trying each as the value of a fact that stands for the field.
    fn allowed(&mut self, node: &Node, field: &Name, of: EnumId) -> Option<Vec<VariantId>> {
        let fact = FactId(self.spec.facts.len());
        self.spec.facts.push(Fact {
            name: field.clone(),
            set: FactSetId(0),
            kind: FactKind::Input(Type::Enum(of)),
            origin: None,
        });
        let allowed = self.condition(node, Scope::Fields(&[fact])).map(|condition| {
            let passes = |variant: &VariantId| {
                eval::holds(&self.spec, &condition, &[(fact, Value::Variant(of, *variant))].into()) == Ok(true)
            };
            (0..self.spec[of].variants.len()).map(VariantId).filter(passes).collect::<Vec<_>>()
        });
        self.spec.facts.pop();
        if allowed.as_ref().is_some_and(Vec::is_empty) {
            self.report.error(Code::Contradiction, node.span, "this `where` lets no variant through");
        }
        allowed
    }

    fn check_limits(&mut self, field: &Field, node: &Node) {
        for limits in [&field.limits, &field.item_limits] {
            if limits.min.iter().zip(&limits.max).any(|(min, max)| min.size() > max.size()) {
                self.report.error(Code::Contradiction, field.name.span, "its `min` is above its `max`");
            }
        }
        let fits = match &field.default {
            // An empty default stands for a list that was left out, whatever a given list must hold.
            Some(Value::List(items)) => {
                items.iter().all(|item| passes(item, &field.item_limits))
                    && (items.is_empty() || passes(&Value::Int(items.len() as i64), &field.limits))
            }
            Some(value) => passes(value, &field.limits),
            None => true,
        };
        if !fits {
            self.report.error(Code::Contradiction, node.get(Kind::value).span, "the default is outside the limits");
        }
    }
}

fn passes(value: &Value, limits: &Limits) -> bool {
    let matches = |pattern: &String, text| {
        regex_lite::Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|whole| whole.is_match(text))
    };
    let allowed = match value {
        Value::Variant(_, variant) => limits.variants.iter().all(|allowed| allowed.contains(variant)),
        Value::Text(text) => {
            limits.is.iter().all(|only| only == text) && limits.matches.iter().all(|pattern| matches(pattern, text))
        }
        _ => true,
    };
    allowed
        && limits.min.iter().all(|min| min.size() <= value.size())
        && limits.max.iter().all(|max| value.size() <= max.size())
}
