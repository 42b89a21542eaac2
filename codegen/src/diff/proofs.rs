//! Changes to proofs. One that is dropped or weakened no longer guards the edits to come.

use loopx_dsl::compare::newly_allowed;
use loopx_dsl::model::{Proof, Spec};

use super::change::{Breaks, Comparison, Example};

struct Worded<'a> {
    proof: &'a Proof,
    sentence: &'a str,
    condition: String,
}

fn worded(spec: &Spec) -> Vec<Worded<'_>> {
    let words = |proof: &Proof| spec.condition_text(&proof.claim.condition);
    spec.proofs
        .iter()
        .map(|proof| Worded { proof, sentence: &proof.claim.name.text, condition: words(proof) })
        .collect()
}

impl Comparison<'_> {
    pub fn proofs(&mut self) {
        let (old_spec, new_spec) = (self.old, self.new);
        let allowed = |was: &Proof, is: &Proof| {
            newly_allowed((old_spec, was.facts, &was.claim.condition), (new_spec, is.facts, &is.claim.condition))
        };
        let (mut old, mut new) = (worded(old_spec), worded(new_spec));
        // A claim over other facts has other assumptions, and may say less in the same words.
        let is_same = |was: &Worded, is: &Worded| {
            (was.sentence, &was.condition) == (is.sentence, &is.condition)
                && old_spec[was.proof.facts].name.text == new_spec[is.proof.facts].name.text
        };
        old.retain(|was| new.iter().position(|is| is_same(was, is)).map(|at| new.remove(at)).is_none());
        let edited: Vec<_> = new.iter().map(|is| is.proof).collect();
        for was in old {
            self.about("proof", was.sentence);
            let successor = (new.iter().position(|is| is.sentence == was.sentence))
                .or_else(|| new.iter().position(|is| is.condition == was.condition));
            let Some(is) = successor.map(|at| new.remove(at)) else {
                match edited.iter().find(|is| allowed(was.proof, is).is_none()) {
                    Some(heir) => self.note(format!("now follows from \"{}\"", heir.claim.name.text)),
                    None => self.note(format!("dropped: `{}`", was.condition)).breaks(Breaks::Proofs),
                };
                continue;
            };
            let (old_facts, new_facts) = (&old_spec[was.proof.facts].name.text, &new_spec[is.proof.facts].name.text);
            self.differs("its set of facts", old_facts, new_facts);
            if is.sentence != was.sentence {
                self.note(format!("reworded to \"{}\", with the same claim", is.sentence));
            }
            let Some(facts) = allowed(was.proof, is.proof) else {
                self.differs("no weaker: its claim", &was.condition, &is.condition);
                continue;
            };
            let change = self.note(format!("weakened: its claim was `{}`, is now `{}`", was.condition, is.condition));
            change.breaks(Breaks::Proofs).examples.push(Example::new(
                facts,
                Some("ruled out".into()),
                Some("allowed".into()),
            ));
        }
        for is in new {
            self.about("proof", is.sentence);
            self.note(format!("added: `{}`", is.condition));
        }
    }
}
