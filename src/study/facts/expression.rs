//! Expressions in the fields of a game's record, for columns, filters and claims.

use std::sync::Arc;

use super::field::{self, Field, Shape, Source};
use crate::error::Result;
use crate::expr::number::Number;
use crate::expr::{self, Form, Gives, Meaning, Node, Piece, Tokens, Type};
use crate::model::Player;
use crate::study::games::parameter::{BUILT_IN, PLAYERS};
use crate::study::games::{self, Games};

#[derive(Clone, Debug)]
pub enum Name {
    Parameter(usize),
    /// A field, of the game in which these parameters have other values if there are any.
    Field(&'static Field, Vec<usize>),
    /// `rounds_quantile` of a share.
    Quantile(Arc<games::scope::Expression>),
    /// `expect` of an expression in the parameters and the last position.
    Expect(Arc<games::scope::Expression>),
}

/// A game's own names, its fields, and earlier columns.
#[derive(Clone)]
pub struct Scope {
    of_game: games::Scope,
    aliases: Vec<(String, Arc<Node<Name>>)>,
}

impl games::Scope {
    pub fn with_fields(&self) -> Scope {
        let mut scope = Scope { of_game: self.clone(), aliases: Vec::new() };
        for (name, collection) in &self.collections {
            let again = Tokens::new(&collection.text).expression(&scope, None);
            scope.aliases.extend(again.ok().map(|collection| (name.clone(), collection.root)));
        }
        scope
    }
}

impl Scope {
    /// Lets later expressions use a column by its name.
    pub fn add_column(&mut self, name: &str, expression: &Expression) {
        self.aliases.push((name.into(), expression.root.clone()));
    }
}

impl expr::Scope for Scope {
    type Name = Name;

    fn meaning(&self, name: &str) -> Option<Meaning<Name>> {
        let field = self.of_game.field(name);
        let of = |field| Meaning::Value(Name::Field(field, Vec::new()), type_of(field));
        let parameter =
            || Some(Meaning::Value(Name::Parameter(self.of_game.parameter(name)?), Type::Number));
        let alias = || self.aliases.iter().find(|(known, _)| known == name);
        let own = || parameter().or_else(|| alias().map(|(_, root)| Meaning::Alias(root.clone())));
        field.filter(|field| !field.yields).map(of).or_else(own).or_else(|| field.map(of))
    }

    fn names(&self) -> Vec<&str> {
        let own = self.of_game.parameters.iter().chain(self.aliases.iter().map(|(name, _)| name));
        own.chain(self.of_game.fields().into_iter().map(|field| &field.name))
            .map(String::as_str)
            .collect()
    }

    fn advice(&self, unknown: &str) -> String {
        if matches!(unknown, "rounds_quantile" | "expect") {
            return "write it as in rounds_quantile(0.9) or expect(alice_chips)".into();
        }
        let outcomes = self
            .of_game
            .outcomes
            .iter()
            .flat_map(|all| all.iter().take(8))
            .map(|outcome| outcome.name());
        match outcomes.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "'chipgame table --help' lists the fields".into(),
            list => format!(
                "these rules' outcomes ({list}) take the place of the players in the fields of 'chipgame table --help'"
            ),
        }
    }

    fn lacks(&self, name: &str) -> Option<&'static str> {
        let is_of_a_player =
            |name: &str| Player::ALL.iter().any(|player| name.contains(player.name()));
        let field = field::find(name)?;
        (field.source == Source::Search || !is_of_a_player(name))
            .then_some("only the built-in games have this field, and `rules` do not")
    }

    fn call(&self, function: &str, tokens: &mut Tokens) -> Option<Result<(Name, Vec<Piece>)>> {
        let (name, argument): (fn(_) -> _, _) = match function {
            "rounds_quantile" => {
                (Name::Quantile, tokens.expression(&self.of_game, Some(Type::Number)))
            }
            "expect" => (Name::Expect, self.of_game.at_the_end(tokens)),
            _ => return None,
        };
        Some(argument.map(|argument| (name(Arc::new(argument.clone())), argument.pieces)))
    }

    fn changed(&self, name: &Name, other: &str) -> Option<Result<Name, &'static str>> {
        let Name::Field(field, changed) = name else { return None };
        let is_of_the_game = |place: &usize| *place <= PLAYERS || *place >= BUILT_IN.len();
        let place = self
            .of_game
            .parameter(other)
            .filter(is_of_the_game)
            .filter(|place| !changed.contains(place));
        let place = place.ok_or("name each of a, b, m, n, p or a `let` once, as in alice(n = n+1)");
        Some(place.map(|place| Name::Field(field, [&changed[..], &[place]].concat())))
    }
}

fn type_of(field: &Field) -> Type {
    match field.shape {
        Shape::Truth => Type::Truth,
        Shape::Text => Type::Text,
        _ => Type::Number,
    }
}

/// What an expression rests on, the earlier columns that it names included.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    pub fields: Vec<&'static Field>,
    pub parameters: Vec<usize>,
    /// Whether it takes a root, a logarithm or the like, and so may have no exact value.
    pub reals: bool,
    /// Whether it divides or has decimals, and so is not shown as a whole number.
    pub fractions: bool,
    /// Whether some game might make it fail, as by a division by zero.
    pub risks: bool,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub text: String,
    pub pieces: Vec<Piece>,
    pub uses: Uses,
    pub root: Arc<Node<Name>>,
}

impl From<expr::Expression<Name>> for Expression {
    fn from(expr::Expression { text, pieces, names, root }: expr::Expression<Name>) -> Self {
        let mut uses = Uses { risks: root.may_fail(), ..Uses::default() };
        for name in names {
            match name {
                Name::Quantile(ref argument) | Name::Expect(ref argument) => {
                    // Each needs what this field does.
                    uses.fields.push(field::named("rounds_median"));
                    uses.parameters.extend(&argument.names);
                    uses.reals |= argument.root.has_reals(&|_| false);
                }
                Name::Parameter(place) => uses.parameters.push(place),
                Name::Field(field, _) if uses.fields.iter().any(|used| used.name == field.name) => {
                }
                Name::Field(field, _) => uses.fields.push(field),
            }
        }
        let is_fraction = |name: &Name| {
            matches!(name, Name::Expect(_))
                || matches!(name, Name::Field(field, _) if field.shape != Shape::Whole)
        };
        let has_point =
            pieces.iter().any(|piece| matches!(piece, Piece::Word(word) if word.contains('.')));
        uses.fractions = has_point || root.has_fractions(&is_fraction);
        uses.reals |= root.has_reals(&is_fraction) || uses.fields.iter().any(|field| field.is_real);
        Self { text, pieces, uses, root }
    }
}

impl Expression {
    /// Parses a text that is one expression of this type.
    pub fn parse(text: &str, scope: &Scope, kind: Type) -> Result<Self> {
        expr::Expression::parse(text, scope, kind).map(Self::from)
    }

    fn of_name(name: Name, kind: Type, text: &str) -> Self {
        let expression = expr::Expression::of(Form::Name(name, Vec::new()), kind, text);
        Self { pieces: vec![Piece::Word(text.into())], ..expression.into() }
    }

    pub fn of_field(field: &'static Field) -> Self {
        Self::of_name(Name::Field(field, Vec::new()), type_of(field), &field.name)
    }

    pub fn of_parameter(place: usize, scope: &games::Scope) -> Self {
        Self::of_name(Name::Parameter(place), Type::Number, &scope.parameters[place])
    }

    /// The field, if the expression is nothing else.
    pub fn as_field(&self) -> Option<&'static Field> {
        self.as_field_of_any_game().filter(|_| self.root.children().is_empty())
    }

    /// The field, if the expression is that of this game or of a neighbouring one.
    pub fn as_field_of_any_game(&self) -> Option<&'static Field> {
        if let Form::Name(Name::Field(field, _), _) = self.root.form { Some(field) } else { None }
    }

    /// The parameter, if the expression is nothing else.
    pub fn as_parameter(&self) -> Option<usize> {
        match &self.root.form {
            Form::Name(Name::Parameter(place), _) => Some(*place),
            Form::Name(Name::Field(field, changed), _) if changed.is_empty() => field.parameter,
            _ => None,
        }
    }

    pub fn is_rounded(&self) -> bool {
        match self.root.form {
            Form::Unary(unary, _) => unary.gives() == Gives::Whole,
            Form::Name(Name::Quantile(_), _) | Form::Binary(expr::Binary::FloorDivide, _) => true,
            _ => false,
        }
    }

    pub fn needs(&self, source: Source) -> bool {
        self.uses.fields.iter().any(|field| field.source == source)
    }

    /// Whether it depends on played games.
    pub fn is_sampled(&self) -> bool {
        self.needs(Source::Simulator) || self.needs(Source::Comparison)
    }

    /// Whether arithmetic on the game's numbers is all that it needs.
    pub fn is_cheap(&self) -> bool {
        self.uses.fields.iter().all(|field| field.source == Source::Game)
    }
}

impl Name {
    /// The changed parameters with their values.
    pub fn changes(&self, values: &[Number]) -> Vec<(usize, Number)> {
        let places = if let Self::Field(_, places) = self { &places[..] } else { &[] };
        places.iter().copied().zip(values.iter().cloned()).collect()
    }
}

impl Games {
    /// Refuses a parameter that neither the game nor one of these expressions uses.
    pub fn check_all_used<'a>(
        &self,
        others: impl IntoIterator<Item = &'a Expression>,
    ) -> Result<()> {
        let others = others.into_iter().filter(|other| other.as_parameter().is_none());
        self.check_used_here_or(
            &others.flat_map(|other| other.uses.parameters.clone()).collect::<Vec<_>>(),
        )
    }
}
