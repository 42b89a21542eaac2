//! A checkout of a shared project: its copy of the registry, and its goals' state files.
//!
//! The copy only follows the store. A state file goes both ways, by the digest on which the two last agreed.

use std::fs::{self, File};
use std::rc::Rc;

use serde::Serialize;

use super::place::Place;
use super::{Exchange, Project, state_file};
use crate::model::{AtPath, Code, Excused, GoalEntry, Registry, Result, Shared, digest, quoted, refuse, to_value};
use crate::ports::{Address, Store, Tx, files, locate};

/// How another checkout gets at a shared project.
#[derive(Serialize)]
pub struct Invitation {
    project_id: String,
    store: String,
    pub join_command: String,
}

enum Move {
    /// Both sides have the text with this digest.
    Agree(String),
    Fetch,
    Publish(String),
    /// Both sides changed. The store's text wins, and the checkout's is kept beside it.
    GiveWay,
}

struct Survey {
    copy: Registry,
    registry: Rc<Registry>,
    /// Each with the position of its goal.
    moves: Vec<(usize, Move)>,
}

impl Place {
    /// Makes a project in the store, and this folder its first checkout.
    pub(super) fn found(&self, address: Address) -> Result<Store> {
        let registry = Registry::new();
        let store = Store::connect(
            address.clone(),
            registry.project_id.as_deref().unwrap_or_default(),
            self.context.clock,
            true,
        )?;
        let tx = store.begin(true)?;
        tx.put_registry(&registry)?;
        tx.commit()?;
        self.remember(&store, &address, registry)?;
        Ok(store)
    }

    /// Makes this folder a checkout of a project in the store, or gives such a checkout the store's new address.
    pub fn join(self, project_id: &str) -> Result<Project> {
        self.forbid_writes_in_turn()?;
        let (copy, folder) = (self.saved_registry()?.map(Rc::unwrap_or_clone), self.folder());
        if copy.as_ref().is_some_and(|copy| copy.project_id.as_deref() != Some(project_id)) {
            refuse!("{} belongs to another project; join in another folder, or move that one away", folder.display());
        }
        if !folder.ends_with(locate::STATE_FOLDER) {
            refuse!("a joined checkout keeps its registry in {}; name it with --project", locate::STATE_FOLDER);
        }
        let Some(address) = self.server(copy.as_ref())? else {
            refuse!("only a project in PostgreSQL can be joined; name its server with --store or LOOPX_STORE");
        };
        let store = Store::connect(address.clone(), project_id, self.context.clock, false)?;
        self.make_folder()?;
        let blank = Registry { project_id: Some(project_id.to_owned()), ..Registry::new() };
        self.remember(&store, &address, copy.unwrap_or(blank))?;
        let project = self.with_store(store);
        project.exchange(Exchange::Both)?;
        Ok(project)
    }

    fn remember(&self, store: &Store, address: &Address, mut copy: Registry) -> Result<()> {
        let blank = Shared { goals_digest: digest_of(&[]), ..Shared::default() };
        copy.shared.get_or_insert(blank).store = address.to_string();
        files::replace(&self.registry_path, &copy.to_text(store.now()?)?)
    }
}

impl Project {
    /// None for a local project.
    pub fn invitation(&self) -> Result<Option<Invitation>> {
        let Some(store) = self.store.address().map(Address::to_string) else { return Ok(None) };
        let project_id = self.registry()?.project_id.clone().unwrap_or_default();
        let join_command = format!("loopx join {} --store {}", quoted(&project_id), quoted(&store));
        Ok(Some(Invitation { project_id, store, join_command }))
    }

    /// Brings the checkout and a shared store into step. The store is the truth, so a failure is only a warning.
    pub fn keep_in_step(&self, exchange: Exchange) {
        if self.store.address().is_none() || self.forbid_writes_in_turn().is_err() {
            return;
        }
        // The next use of the store says if it is out of reach.
        if let Err(error) = self.exchange(exchange).except(Code::Unreachable) {
            self.context.warn(format!("this checkout's files are not in step with the store: {error}"));
        }
    }

    /// Guards the checkout's files of a shared project, so that no machine waits for another's disk.
    pub fn lock_checkout(&self) -> Result<Option<File>> {
        self.store.address().map(|_| files::lock(&self.folder().join("locks/checkout"))).transpose()
    }

    fn exchange(&self, exchange: Exchange) -> Result<()> {
        let Survey { copy, registry, moves } = self.survey(&self.store.begin(false)?, exchange)?;
        if moves.is_empty() && copy.goals == registry.goals {
            return Ok(());
        }
        let lock = self.lock_checkout()?;
        let publishes = moves.iter().any(|(_, how)| matches!(how, Move::Publish(_)));
        let tx = self.store.begin(publishes)?;
        let Survey { copy, registry, moves } = self.survey(&tx, exchange)?;
        let (mut shared, mut fetched) = (copy.shared.unwrap_or_default(), Vec::new());
        for (position, how) in moves {
            let goal = &registry.goals[position];
            let agreed = match how {
                Move::Agree(agreed) => agreed,
                Move::Publish(_) if !publishes => continue,
                Move::Publish(text) => tx.put_state_file(&goal.id, &text).map(|()| digest(&[&text]))?,
                Move::Fetch | Move::GiveWay => {
                    let path = self.state_file(goal);
                    if matches!(how, Move::GiveWay) {
                        let (kept, why) = (files::set_aside(&path)?, "was changed in another checkout too");
                        let (path, kept) = (path.display(), kept.display());
                        self.context.warn(format!("{path} {why}; your edit is kept in {kept}"));
                    }
                    let text = self.store.state_file(&goal.id)?.unwrap_or_default();
                    files::replace(&path, &text)?;
                    fetched.push(goal.id.clone());
                    digest(&[&text])
                }
            };
            shared.state_file_digests.insert(goal.id.clone(), agreed);
        }
        let now = self.store.now()?;
        tx.commit()?;
        if copy.goals != registry.goals && digest_of(&copy.goals) != shared.goals_digest {
            self.set_edit_aside("is only a copy of the store's goals, which `loopx configure-goal` changes")?;
        }
        shared.goals_digest = digest_of(&registry.goals);
        files::replace(
            &self.registry_path,
            &Registry { shared: Some(shared), ..Rc::unwrap_or_clone(registry) }.to_text(now)?,
        )?;
        drop(lock);
        fetched.iter().try_for_each(|goal| self.list_todos_in_state_file(goal))
    }

    fn survey(&self, tx: &Tx, exchange: Exchange) -> Result<Survey> {
        let (Some(copy), registry) = (self.saved_registry()?.map(Rc::unwrap_or_clone), self.registry()?) else {
            refuse!("{} is gone", self.registry_path.display());
        };
        let (stored, mut moves) = (tx.state_file_digests()?, Vec::new());
        for (position, goal) in registry.goals.iter().enumerate() {
            let agreed = copy.shared.as_ref().and_then(|shared| shared.state_file_digests.get(&goal.id));
            let how = self.move_for(goal, agreed, stored.get(&goal.id), exchange)?;
            moves.extend(how.filter(|_| self.owns_state_file(&registry, goal)).map(|how| (position, how)));
        }
        Ok(Survey { copy, registry, moves })
    }

    fn move_for(
        &self,
        goal: &GoalEntry,
        agreed: Option<&String>,
        theirs: Option<&String>,
        exchange: Exchange,
    ) -> Result<Option<Move>> {
        if exchange == Exchange::Fetch && theirs == agreed {
            return Ok(None);
        }
        let path = self.state_file(goal);
        if !path.is_file() {
            // One that was here and is gone is a fault of the goal's health, as in a local project.
            return Ok((agreed.is_none() && theirs.is_some()).then_some(Move::Fetch));
        }
        let text = state_file::without_todos(&fs::read_to_string(&path).cannot("read", &path)?);
        let mine = digest(&[&text]);
        Ok(match theirs {
            Some(theirs) if *theirs == mine => (agreed != Some(theirs)).then_some(Move::Agree(mine)),
            Some(_) if agreed == Some(&mine) => Some(Move::Fetch),
            _ if exchange == Exchange::Fetch => None,
            Some(_) if theirs != agreed => Some(Move::GiveWay),
            _ => Some(Move::Publish(text)),
        })
    }
}

fn digest_of(goals: &[GoalEntry]) -> String {
    digest(&[&to_value(goals).to_string()])
}
