//! The models, drawn from the sources' descriptions. Our copies lack their own drawings.

use crate::Figure;
use crate::diagram::{Diagram, Link, Node, Role};

fn figure(name: &str, title: &str, caption: &str, height: f64, links: Vec<Link>) -> Figure {
    let mut figure = Figure::new(name, title, "", "")
        .captioned(format!("Our own drawing, from the source's description. {caption}"));
    figure.diagram = Some(Diagram { height, links });
    figure
}

/// The parts that both of the paper's models have.
struct BasicModel {
    task: Node,
    cortex: Node,
    basal_ganglia: Node,
    action: Node,
    reward: Node,
    vta: Node,
    /// The height of the centres of its top row.
    top: f64,
}

impl BasicModel {
    fn new(top: f64) -> Self {
        let task = Node::new("Task", "pictures to match", (80.0, top + 135.0), 140.0);
        let reward = Node::new("Reward", "for a correct answer", (80.0, top + 235.0), 140.0);
        let values = "values each action, by\ndiscount and action bias";
        Self {
            task: task.in_role(Role::Outside),
            cortex: Node::new("Cortex", "the current state", (80.0, top), 140.0),
            basal_ganglia: Node::new("Basal ganglia", values, (335.0, top), 180.0),
            action: Node::new("Action", "inspect a picture,\nplay, or answer", (595.0, top), 140.0),
            reward: reward.in_role(Role::Outside),
            vta: Node::new("VTA", "prediction error", (335.0, top + 135.0), 180.0),
            top,
        }
    }

    fn height(&self) -> f64 {
        self.top + 305.0
    }

    fn links(&self) -> Vec<Link> {
        let Self { task, cortex, basal_ganglia, action, reward, vta, top } = self;
        let between_rows = top + 72.0;
        let bottom = top + 292.0;
        vec![
            task.to(cortex),
            cortex.to(basal_ganglia),
            basal_ganglia.to(action).labelled("choice, by\nbrittleness", (473.0, top - 21.0)),
            action.to(reward).by(&[(688.0, *top), (688.0, bottom), (80.0, bottom)]),
            reward
                .to(vta)
                .by(&[(197.0, top + 220.0), (197.0, top + 135.0)])
                .labelled("perceived reward size", (270.0, top + 185.0)),
            basal_ganglia
                .to(vta)
                .by(&[(310.0, between_rows)])
                .labelled("predicted\nreward", (272.0, between_rows)),
            vta.to(basal_ganglia)
                .by(&[(360.0, between_rows)])
                .labelled("dopamine, times\nthe learning rate", (420.0, between_rows)),
        ]
    }
}

pub(super) fn model_a() -> Figure {
    let basic = BasicModel::new(48.0);
    figure(
        "figure-1a",
        "Figure 1a: Model A, the basic temporal-difference model",
        "The basal ganglia value each action in the current state, and choose among them. The \
         ventral tegmental area (VTA) compares the reward with what they predicted, and its error \
         corrects later predictions. On the MFFT, the paper fixes the values and does not learn them.",
        basic.height(),
        basic.links(),
    )
}

pub(super) fn model_b() -> Figure {
    let basic = BasicModel::new(165.0);
    let added =
        |name, text, centre, width| Node::new(name, text, centre, width).in_role(Role::Highlighted);
    let beliefs = "which picture matches;\nblurs while off task";
    let memory = added("Working memory", beliefs, (335.0, 45.0), 180.0);
    let delay = added("Start delay", "seconds lost as\neach trial begins", (595.0, 45.0), 140.0);
    let level = added("Dopamine level", "decays each second", (335.0, 400.0), 180.0);
    let gap = "the level's distance\nfrom its setpoint";
    let appetite = added("Appetite", gap, (595.0, 400.0), 140.0);

    let mut links = basic.links();
    links.extend([
        basic
            .cortex
            .to(&memory)
            .by(&[(80.0, 45.0)])
            .labelled("what inspections find", (160.0, 32.0)),
        memory.to(&basic.basal_ganglia).labelled("best guess,\nand certainty", (385.0, 104.0)),
        delay.inhibiting(&basic.action),
        basic.reward.to(&level),
        level.to(&appetite),
        appetite
            .to(&basic.basal_ganglia)
            .by(&[(595.0, 300.0), (495.0, 300.0), (495.0, 185.0)])
            .labelled("raises action bias,\nor lowers brittleness", (570.0, 276.0)),
    ]);
    figure(
        "figure-1b",
        "Figure 1b: Model B, the extended model",
        "Orange parts are what it adds to Model A: two cognitive deficits above, and state \
         regulation below. A dot at the end of a line means inhibition. The paper's figure also has \
         the orbitofrontal cortex, but its text gives that no role, so we leave it out.",
        basic.height(),
        links,
    )
}

/// The parts that both of the thesis's networks have.
struct TimingNetwork {
    expectancy: Node,
    accumulator: Node,
    /// The node of the difference network that takes the value Sm.
    memory: Node,
    /// The node that takes the value Sa.
    count: Node,
    d1: Node,
    d2: Node,
}

impl TimingNetwork {
    const HEIGHT: f64 = 340.0;
    /// The two rows of nodes: memory's above, and the clock's below.
    const UPPER: f64 = 110.0;
    const LOWER: f64 = 280.0;

    /// The two networks differ in what they call the node that takes the value Sm.
    fn new(memory: &str) -> Self {
        let difference = |name, text: &str, centre, width| {
            Node::new(name, text, centre, width).in_role(Role::Highlighted)
        };
        Self {
            expectancy: Node::new(
                "Expectancy nodes",
                "learnt weights\nsum to Sm",
                (85.0, Self::UPPER),
                150.0,
            ),
            accumulator: Node::new(
                "Accumulator",
                "units of activation\nsum to Sa",
                (85.0, Self::LOWER),
                150.0,
            ),
            memory: difference(memory, "Sm", (325.0, Self::UPPER), 56.0),
            count: difference("Da", "Sa", (325.0, Self::LOWER), 56.0),
            d1: difference("D1", &format!("{memory} − Da,\nor else 0"), (470.0, Self::UPPER), 84.0),
            d2: difference("D2", &format!("Da − {memory},\nor else 0"), (470.0, Self::LOWER), 84.0),
        }
    }

    /// The links of both networks, but for the one that brings Sm to the difference network.
    fn links(&self, training: &str) -> Vec<Link> {
        let Self { expectancy, accumulator, memory, count, d1, d2 } = self;
        vec![
            accumulator.to(expectancy).labelled(training, (160.0, 195.0)),
            accumulator.to(count),
            memory.to(d1),
            count.to(d2),
            memory.inhibiting(d2),
            count.inhibiting(d1),
        ]
    }
}

pub(super) fn peak_network() -> Figure {
    let network = TimingNetwork::new("Dm");
    let relay = Node::new("Relay", "Sm", (229.0, TimingNetwork::UPPER), 60.0);
    let response =
        Node::new("Response memory", "responds when its\ninput exceeds q", (616.0, 195.0), 152.0);
    let mut links = network.links("trains the weights\nat each reward");
    links.extend([
        network.expectancy.to(&relay),
        relay.to(&network.memory),
        relay.to(&response).by(&[(229.0, 30.0), (616.0, 30.0)]),
        network.d1.inhibiting(&response).by(&[(570.0, TimingNetwork::UPPER)]),
        network.d2.inhibiting(&response).by(&[(570.0, TimingNetwork::LOWER)]),
    ]);
    figure(
        "figure-8-network",
        "The network for the peak procedure",
        "Arrows excite, and dots inhibit. The orange nodes are the difference network. D1 holds \
         the response back before the remembered time, and D2 after it.",
        TimingNetwork::HEIGHT,
        links,
    )
}

pub(super) fn bisection_network() -> Figure {
    let network = TimingNetwork::new("Dr");
    let short = Node::new("Sr", "answer “short”", (630.0, TimingNetwork::UPPER), 120.0);
    let long = Node::new("Lr", "answer “long”", (630.0, TimingNetwork::LOWER), 120.0);
    let mut links = network.links("trains the weights\nafter each error");
    links.extend([
        network.expectancy.to(&network.memory),
        network.d1.to(&short),
        network.d2.to(&long),
    ]);
    figure(
        "figure-9-network",
        "The network for bisection",
        "Arrows excite, and dots inhibit. The orange nodes are the difference network. If neither \
         D1 nor D2 is active, the answer is random. The thesis's text and rules join D1 to Sr, as \
         here, though the key to its illustration joins D1 to Lr.",
        TimingNetwork::HEIGHT,
        links,
    )
}
