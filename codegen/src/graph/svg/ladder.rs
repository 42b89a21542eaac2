//! Rules from top to bottom, each with an arrow to what it gives.

use super::canvas::{Canvas, LINE, PAD, height_of, text_width, widest};
use super::theme;
use crate::graph::picture::{Mark, Picture, Shape};
use crate::text::wrap;

const CONDITION_COLUMNS: usize = 52;
const OUTCOME_COLUMNS: usize = 36;
const BADGE: i32 = 11;

pub fn draw(picture: &Picture) -> Canvas {
    let wrapped = picture.numbered_rules().map(|(number, rule)| {
        let outcome = if rule.refuses { format!("refuse: {}", rule.outcome) } else { rule.outcome.clone() };
        (number, rule, wrap(&rule.condition, CONDITION_COLUMNS), wrap(&outcome, OUTCOME_COLUMNS))
    });
    let rows: Vec<_> = wrapped.collect();
    let name_x = 2 * BADGE + 2 * PAD;
    let condition_x = name_x + widest(picture.rules.iter().map(|rule| &rule.name)) + 2 * PAD;
    let arrow_x = condition_x + widest(rows.iter().flat_map(|(_, _, condition, _)| condition)) + PAD;
    let outcome_x = arrow_x + 3 * PAD;
    let outcome_width = widest(rows.iter().flat_map(|(.., outcome)| outcome)) + 2 * PAD;

    let mut canvas = Canvas::default();
    let mut y = 0;
    for (index, (number, rule, condition, outcome)) in rows.iter().enumerate() {
        let height = height_of(condition).max(height_of(outcome)) + 16;
        let (top, middle) = (y + 8, y + 8 + LINE / 2);
        if rule.mark != Mark::Same {
            canvas.rect(rule.mark.word(), (name_x - 6, y + 3), (arrow_x - name_x + 2, height - 6), 4);
        }
        if index + 1 < rows.len() {
            canvas.path("edge", &format!("M{BADGE} {middle}v{height}"), (0, 0));
            canvas.path("faint", &format!("M{name_x} {}H{}", y + height, outcome_x + outcome_width), (0, 0));
        }
        let sign = match (rule.mark, number) {
            (Mark::Added, _) => "+".into(),
            (_, Some(number)) => number.to_string(),
            (_, None) => "-".into(),
        };
        let is_marked = rule.mark != Mark::Same;
        canvas.circle(if is_marked { rule.mark.word() } else { "hollow" }, (BADGE, middle), BADGE);
        canvas.text(if is_marked { "inverse bold" } else { "muted" }, (BADGE - text_width(&sign) / 2, top), &sign);
        canvas.text("bold", (name_x, top), &rule.name);
        canvas.code_lines("", (condition_x, top), condition);
        canvas.arrow(rule.mark.word(), &[(arrow_x, middle), (outcome_x - 4, middle)]);
        let look = theme::class(if rule.refuses { Shape::Failure } else { Shape::Main }, rule.mark);
        canvas.rect(look, (outcome_x, top - 3), (widest(outcome) + 2 * PAD, height_of(outcome) + 6), 6);
        canvas.text_lines("", (outcome_x + PAD, top), outcome);
        y += height;
    }
    canvas
}
