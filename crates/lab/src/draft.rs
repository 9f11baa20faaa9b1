//! Conversions between the editor's drafts and the workshop's genomes.

use refugium_genebank_model::label::Label;
use refugium_genome::{AssembleError, assemble};
use refugium_scenario::Result;
use refugium_scenario::kind::WorldKind;
use refugium_workshop::habitat::Habitat;
use refugium_workshop::lint::lint_genome;
use refugium_workshop::subject::{Ancestor, GenomeUnderTest, decode_source};

use crate::wire::{AssemblyResult, Draft};

impl Draft {
    /// An animal from another kind of world than `lab_kind` is tested in its own.
    pub fn from_subject(subject: GenomeUnderTest, lab_kind: WorldKind) -> Draft {
        let GenomeUnderTest { name, source, listing, ancestors: mut ancestry, home, .. } = subject;
        ancestry.push(Ancestor { name: name.clone(), genome: listing.genome });
        let kind = home.map_or(WorldKind::Animals, |home| home.kind);
        Draft { name, source, ancestry, world: (kind != lab_kind).then_some(kind) }
    }

    /// A file that does not assemble opens too, so that it can be corrected.
    pub fn from_file(file_name: &str, bytes: &[u8]) -> Result<Draft> {
        let source = decode_source(file_name, bytes)?;
        let name = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).to_owned();
        let ancestry =
            Vec::from_iter(assemble(&source).map(|genome| Ancestor { name: name.clone(), genome }));
        Ok(Draft { name, source, ancestry, world: None })
    }

    pub fn to_subject(&self) -> Result<GenomeUnderTest> {
        let nickname = Label::sanitize(&self.name, None).nickname;
        let mut subject = GenomeUnderTest::parse(nickname.as_deref().unwrap_or("untitled"), &self.source)?;
        subject.name = nickname.unwrap_or_else(|| subject.genome().id().to_string());
        let mut ancestors = self.ancestry.clone();
        // The genome that was opened is the parent of any edit of it.
        if ancestors.pop_if(|opened| opened.genome == *subject.genome()).is_none() {
            subject.ancestor_distance = Some(1);
        }
        if ancestors.last().is_some_and(|parent| parent.name == subject.name) {
            subject.name += " (edited)";
        }
        Ok(GenomeUnderTest { ancestors, ..subject })
    }

    pub fn assemble_and_lint(&self, kind: WorldKind) -> Result<AssemblyResult> {
        if let Err(AssembleError { message, help, span, line }) = assemble(&self.source) {
            let [from, to] = [span.start, span.end].map(|end| self.source[..end].encode_utf16().count());
            return Ok(AssemblyResult::Fails { line, from, to, message, help });
        }
        let subject = self.to_subject()?;
        let kind = if kind.info().has_animals { kind } else { WorldKind::Animals };
        let habitat = Habitat::from_kind_and_genome(kind, subject.genome())?;
        Ok(AssemblyResult::Assembles {
            species: subject.genome().id().to_string(),
            words: subject.words().len(),
            warnings: lint_genome(&subject, &habitat),
        })
    }
}
