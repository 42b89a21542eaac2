//! Changes to records and settings. A change breaks if it refuses something that was accepted.

use loopx_dsl::compare::Subject;
use loopx_dsl::model::*;

use super::change::{Breaks, Change, Comparison, Pair, pairs};

fn is_needed(field: &Field) -> bool {
    !field.optional && field.default.is_none()
}

/// Enums and records are compared on their own, so a new name for one changes nothing here.
fn is_same_type(old_spec: &Spec, old: &Type, new_spec: &Spec, new: &Type) -> bool {
    match (old, new) {
        (Type::List(old), Type::List(new)) => is_same_type(old_spec, old, new_spec, new),
        (Type::Enum(old), Type::Enum(new))
            if old_spec[*old]
                .variants
                .iter()
                .map(|it| &it.wire)
                .eq(new_spec[*new].variants.iter().map(|it| &it.wire)) =>
        {
            true
        }
        _ => old_spec.type_text(old) == new_spec.type_text(new),
    }
}

/// The variants that a `where` keeps out.
fn excluded<'a>(spec: &'a Spec, limits: &Limits, ty: &Type) -> Vec<&'a str> {
    let (Type::Enum(of), Some(allowed)) = (ty, &limits.variants) else { return Vec::new() };
    let variants = (0..).map(VariantId).zip(&spec[*of].variants);
    variants.filter(|(id, _)| !allowed.contains(id)).map(|(_, variant)| variant.name.text.as_str()).collect()
}

/// Marks a change in a condition as breaking if the condition comes to be `outcome` for some facts.
fn breaks_when(change: Option<&mut Change>, outcome: &str) {
    if let Some(change) = change {
        change.breaks_if(change.examples.iter().any(|it| it.new.as_deref() == Some(outcome)), Breaks::WireFields);
    }
}

impl Comparison<'_> {
    pub fn records(&mut self) {
        for (name, pair) in pairs(&self.old.records, &self.new.records, |it| &it.name.text) {
            self.about("record", name);
            match pair {
                Pair::Added(_) => _ = self.note("added"),
                Pair::Removed(_) => _ = self.note("removed").breaks(Breaks::WireFields),
                Pair::Both(old, new) => self.record(old, new),
            }
        }
    }

    fn record(&mut self, old: &Record, new: &Record) {
        let (old_spec, new_spec) = (self.old, self.new);
        if old.open != new.open {
            let message = if new.open { "unknown fields are now ignored" } else { "unknown fields are now refused" };
            self.note(message).breaks_if(old.open, Breaks::WireFields);
        }
        let bytes = |record: &Record| record.max_bytes.map(|max| Value::Int(max.cast_signed()));
        self.bound("its size limit", (bytes(old), bytes(new)), f64::gt, Breaks::WireFields);
        for (name, pair) in pairs(&old.fields, &new.fields, |it| &it.name.text) {
            match pair {
                Pair::Removed(_) => _ = self.note(format!("`{name}` removed")).breaks(Breaks::WireFields),
                Pair::Added(field) => {
                    let is_required = is_needed(field) || field.required_when.is_some();
                    let message =
                        format!("`{name}` added, {}", if is_required { "and required" } else { "and optional" });
                    self.note(message).breaks_if(is_required, Breaks::WireFields);
                }
                Pair::Both(was, is) => {
                    self.presence(name, is_needed(was), is_needed(is), Breaks::WireFields);
                    self.field(name, was, is, Breaks::WireFields);
                    let guards = [
                        ("required", &was.required_when, &is.required_when, false),
                        ("allowed", &was.only_when, &is.only_when, true),
                    ];
                    for (word, before, after, unstated) in guards {
                        let otherwise = Condition::Always(unstated);
                        let before = Subject::Condition(old_spec, old.facts, before.as_ref().unwrap_or(&otherwise));
                        let after = Subject::Condition(new_spec, new.facts, after.as_ref().unwrap_or(&otherwise));
                        breaks_when(
                            self.shown_by(&format!("`{name}` is {word} in other cases"), before, after),
                            &(!unstated).to_string(),
                        );
                    }
                }
            }
        }
        let [before, after] =
            [old, new].map(|it| Condition::And(it.requirements.iter().map(|claim| claim.condition.clone()).collect()));
        let (before, after) =
            (Subject::Condition(old_spec, old.facts, &before), Subject::Condition(new_spec, new.facts, &after));
        breaks_when(self.shown_by("other cases meet its rules", before, after), "false");
    }

    pub fn settings(&mut self) {
        for (name, pair) in pairs(&self.old.settings, &self.new.settings, |it| &it.name.text) {
            self.about("setting", name);
            match pair {
                Pair::Added(_) => _ = self.note("added"),
                Pair::Removed(_) => _ = self.note("removed").breaks(Breaks::StoredNames),
                Pair::Both(old, new) => {
                    self.field(name, old, new, Breaks::StoredNames);
                    self.style(old, new);
                }
            }
        }
    }

    pub fn presence(&mut self, name: &str, was_required: bool, is_required: bool, breaks: Breaks) {
        if was_required != is_required {
            let message = format!("`{name}` is now {}", if is_required { "required" } else { "optional" });
            self.note(message).breaks_if(is_required, breaks);
        }
    }

    /// The type, default and limits of a field, flag or setting.
    pub fn field(&mut self, name: &str, old: &Field, new: &Field, breaks: Breaks) {
        let (old_spec, new_spec) = (self.old, self.new);
        if !is_same_type(old_spec, &old.ty, new_spec, &new.ty) {
            let (before, after) = (old_spec.type_text(&old.ty), new_spec.type_text(&new.ty));
            let is_wider = (&old.ty, &new.ty) == (&Type::Int, &Type::Decimal);
            self.note(format!("the type of `{name}` was `{before}`, is now `{after}`")).breaks_if(!is_wider, breaks);
            return;
        }
        let default =
            |spec: &Spec, field: &Field| field.default.as_ref().map(|it| spec.value_text(it)).unwrap_or_default();
        self.differs(&format!("the default of `{name}`"), &default(old_spec, old), &default(new_spec, new));
        self.limits(&format!("`{name}`"), (&old.limits, &old.ty), (&new.limits, &new.ty), breaks);
        if let (Type::List(was), Type::List(is)) = (&old.ty, &new.ty) {
            self.limits(&format!("each `{name}`"), (&old.item_limits, was), (&new.item_limits, is), breaks);
        }
    }

    fn limits(
        &mut self,
        of: &str,
        (old, old_type): (&Limits, &Type),
        (new, new_type): (&Limits, &Type),
        breaks: Breaks,
    ) {
        self.bound(&format!("the `min` of {of}"), (old.min.clone(), new.min.clone()), f64::lt, breaks);
        self.bound(&format!("the `max` of {of}"), (old.max.clone(), new.max.clone()), f64::gt, breaks);
        let total = |limits: &Limits| limits.total.map(|total| Value::Int(total.cast_signed()));
        self.bound(&format!("the `total` of {of}"), (total(old), total(new)), f64::gt, breaks);
        for (what, before, after) in [("fixed text", &old.is, &new.is), ("pattern", &old.matches, &new.matches)] {
            let [was, is] =
                [before, after].map(|text| text.as_ref().map(|text| format!("{text:?}")).unwrap_or_default());
            if let Some(change) = self.differs(&format!("the {what} of {of}"), &was, &is) {
                change.breaks_if(after.is_some(), breaks);
            }
        }
        let (before, after) = (excluded(self.old, old, old_type), excluded(self.new, new, new_type));
        let has = |spec: &Spec, ty, name| spec.domain(ty).iter().any(|value| spec.value_text(value) == name);
        for (name, pair) in pairs(before, after, |it| it) {
            match pair {
                Pair::Added(_) if has(self.old, old_type, name) => {
                    _ = self.note(format!("{of} may no longer be `{name}`")).breaks(breaks)
                }
                Pair::Removed(_) if has(self.new, new_type, name) => _ = self.note(format!("{of} may now be `{name}`")),
                _ => {}
            }
        }
        if old.public != new.public {
            self.note(format!("{of} is {} screened for private text", if new.public { "now" } else { "no longer" }))
                .breaks_if(new.public, breaks);
        }
    }

    fn bound(
        &mut self,
        what: &str,
        (old, new): (Option<Value>, Option<Value>),
        was_looser: fn(&f64, &f64) -> bool,
        breaks: Breaks,
    ) {
        let is_tighter =
            new.as_ref().is_some_and(|new| old.as_ref().is_none_or(|old| was_looser(&old.size(), &new.size())));
        let [was, is] = [old, new].map(|bound| bound.map(|value| self.new.value_text(&value)).unwrap_or_default());
        if let Some(change) = self.differs(what, &was, &is) {
            change.breaks_if(is_tighter, breaks);
        }
    }
}
