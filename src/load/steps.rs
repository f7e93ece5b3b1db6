//! A load as a series of steps, so that those that call the host can run on the Lua thread and the
//! rest elsewhere, with no thread waiting for another.

use std::ops::ControlFlow;

use super::shared::{self, Stop};
use super::source::{self, Draft};
use super::{Options, Origin, Outcome};
use crate::document::Document;
use crate::panics;
use crate::storage::{Host, Located, Mounts};

pub struct Load {
    mounts: Mounts,
    name: String,
    options: Options,
    origin: Origin,
    next: Step,
}

#[derive(Default)]
enum Step {
    #[default]
    Locate,
    Parse(Option<Located>),
    LocateOther(Draft),
    Open(Draft),
}

pub enum Progress {
    Pending(Box<Load>),
    Done(Box<Outcome>),
}

impl Load {
    pub fn new(mounts: Mounts, name: String, options: Options) -> Box<Self> {
        Box::new(Self { mounts, name, options, origin: Origin::default(), next: Step::Locate })
    }

    pub fn has_started(&self) -> bool {
        !matches!(self.next, Step::Locate)
    }

    /// Whether the next step may call the host. Such a step reads one file at most.
    pub fn needs_host(&self) -> bool {
        matches!(self.next, Step::Locate | Step::LocateOther(_)) && self.mounts.needs_host()
    }

    /// Roughly the memory that it holds between steps.
    pub fn held_bytes(&self) -> usize {
        match &self.next {
            Step::Locate => 0,
            Step::Parse(file) => file.as_ref().map_or(0, Located::held_bytes),
            Step::LocateOther(draft) | Step::Open(draft) => draft.held_bytes(),
        }
    }

    /// Takes all the steps that are left.
    pub fn finish(mut self: Box<Self>, host: &dyn Host) -> Outcome {
        loop {
            match self.step(host) {
                Progress::Pending(load) => self = load,
                Progress::Done(outcome) => return *outcome,
            }
        }
    }

    pub fn step(mut self: Box<Self>, host: &dyn Host) -> Progress {
        let Self { mounts, name, options, origin, next } = &mut *self;
        let taken = catching_panics(name, || {
            *next = match std::mem::take(next) {
                Step::Locate => Step::Parse(source::locate(mounts, name, options, host)?),
                #[cfg(test)]
                Step::Parse(_) if name == "panics" => panic!("on purpose"),
                Step::Parse(file) => {
                    let bytes = source::read_own(name, file, options, origin)?;
                    match shared::document(mounts, name, bytes, options, origin) {
                        Ok(document) => {
                            return accept(name, document, options).map(ControlFlow::Break);
                        }
                        Err(Stop::Failed(message)) => return Err(message),
                        Err(Stop::NeedsHost(draft)) => Step::LocateOther(*draft),
                    }
                }
                Step::LocateOther(mut draft) => {
                    draft.locate_file(mounts, host)?;
                    if draft.has_file_to_locate() {
                        Step::LocateOther(draft)
                    } else {
                        Step::Open(draft)
                    }
                }
                Step::Open(draft) => {
                    let document = shared::open(name, draft, options, origin)?;
                    return accept(name, document, options).map(ControlFlow::Break);
                }
            };
            Ok(ControlFlow::Continue(()))
        });
        match taken.map(ControlFlow::break_value).transpose() {
            None => Progress::Pending(self),
            Some(result) => {
                if self.options.verify {
                    self.origin.settle(&self.mounts);
                }
                Progress::Done(Box::new(Outcome { result, origin: self.origin }))
            }
        }
    }
}

fn accept(name: &str, document: Document, options: &Options) -> Result<Document, String> {
    if options.verify && !document.is_mapped() {
        document.verify_blocks().map_err(|error| format!("{name}: {error}"))?;
    }
    if document.root_is_table() { Ok(document) } else { Err(source::root_is_no_table(name)) }
}

pub(super) fn catching_panics<T>(
    name: &str,
    work: impl FnOnce() -> Result<T, String>,
) -> Result<T, String> {
    panics::catch(work).map_err(|cause| format!("{name}: {cause}"))?
}
