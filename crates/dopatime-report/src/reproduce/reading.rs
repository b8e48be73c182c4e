//! The choices that we had to make where a source is silent, or disagrees with itself.

/// A rule that we had to read into a source, and that some claim needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    /// How a child gives its answer at the end of an MFFT trial.
    Report,
    /// When beliefs blur.
    BlurOffTask,
    /// How appetite lowers brittleness.
    AppetiteOnBrittleness,
    /// The discount in the prediction error.
    DiscountedError,
    /// The forced trials before the choice-delay task.
    Practice,
    /// How activation spreads in the accumulator.
    Accumulator,
    /// The thesis's missing rules 8.1 and 9.1.
    LearningRule,
    /// The thesis's missing rule 8.2.
    Threshold,
}

impl Reading {
    /// Its name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Report => "report step",
            Self::BlurOffTask => "blur off task",
            Self::AppetiteOnBrittleness => "appetite on brittleness",
            Self::DiscountedError => "discounted error",
            Self::Practice => "practice trials",
            Self::Accumulator => "accumulator",
            Self::LearningRule => "learning rule",
            Self::Threshold => "response threshold",
        }
    }

    /// The rule that we use, and what the source says.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Report => {
                "A child chooses by softmax between giving its best guess and answering at random, \
                 as the paper's prose says. The paper's pseudocode always gives the best guess, and \
                 blur then changes nothing."
            }
            Self::BlurOffTask => {
                "Beliefs blur only in seconds without work, as the paper's prose says twice. Its \
                 pseudocode seems to blur them in every second."
            }
            Self::AppetiteOnBrittleness => {
                "Brittleness is divided by 1 + drive. The paper gives no formula."
            }
            Self::DiscountedError => {
                "The prediction error discounts the next value. The paper's appendix leaves the \
                 discount out, though its definition of value needs it."
            }
            Self::Practice => {
                "Forced trials of both options come first, as they do for children. The paper does \
                 not describe this task."
            }
            Self::Accumulator => {
                "A unit of activation lasts one step, and crosses each of a node's Nc links with \
                 probability 1/Nc. The thesis defines the accumulator in a section that we lack."
            }
            Self::LearningRule => {
                "Each weight gains the learning rate times Sa − Sm. Our copy of the thesis lacks \
                 rules 8.1 and 9.1."
            }
            Self::Threshold => {
                "The threshold q is Sm(1 − G), times its noise. Our copy of the thesis lacks rule 8.2."
            }
        }
    }
}
