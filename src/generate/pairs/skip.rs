//! Why a question was not made.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Skip {
    #[error("the frame is blank")]
    Blank,
    #[error("the frame's size is unknown")]
    NoSize,
    #[error("the image's size differs from its labels'")]
    WrongSize,
    #[error("the labels may not list everything in the frame")]
    Incomplete,
    #[error("the tool's type is not labelled")]
    Untyped,
    #[error("the tool is idle, or its action is not labelled")]
    NoAction,
    #[error("the tool's target is not labelled")]
    NoTarget,
    #[error("the tool's target is not exactly one labelled region")]
    TargetUnplaced,
    #[error("no side of the tool's target has exactly one neighbour")]
    NoLoneNeighbour,
    #[error("the raters have no majority")]
    NoMajority,
    #[error("the region is empty, off the image or shares its id")]
    BadRegion,
    #[error("the box fits another region about as well")]
    BoxShared,
    #[error("the arrow's tip lands on another region")]
    ArrowOnAnother,
    #[error("the arrow's tip cannot be put inside the mask")]
    ArrowMisses,
    #[error("two regions share the position")]
    CellShared,
    #[error("the region lies mostly outside its own position")]
    CellEmpty,
    #[error("a tool's hand is not labelled")]
    NoHand,
    #[error("two tools are in one hand")]
    HandShared,
    #[error("the less-biased wording would contain a label's name")]
    NamesEntity,
    #[error("no cue picks out the subject alone")]
    NoCue,
}

impl Skip {
    /// The reason to give when this one ruled out the first cue, and the other cues failed too.
    pub fn for_every_cue(self) -> Self {
        if self == Self::BoxShared { Self::NoCue } else { self }
    }
}
