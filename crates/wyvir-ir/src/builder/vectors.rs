//! The lanes of vectors and the members of aggregates.

use super::{Builder, Operand};
use crate::instruction::{Op, typing};
use crate::{Constant, Type, Value};

/// Vectors, structs and arrays that are values.
impl Builder<'_> {
    /// One lane of a vector.
    #[track_caller]
    pub fn extract_element(
        &mut self,
        vector: impl Into<Operand>,
        lane: impl Into<Operand>,
    ) -> Value {
        let operands = [self.value(vector), self.value(lane)];
        let ty = self.ty(operands[0]).scalar().clone();
        self.compute(Op::ExtractElement, ty, &operands)
    }

    /// A vector with one lane replaced.
    #[track_caller]
    pub fn insert_element(
        &mut self,
        vector: impl Into<Operand>,
        element: impl Into<Operand>,
        lane: impl Into<Operand>,
    ) -> Value {
        let vector = self.value(vector);
        let element = self.value_as(element.into(), |b| Some(b.ty(vector).scalar().clone()));
        let lane = self.value(lane);
        self.like_first(Op::InsertElement, &[vector, element, lane])
    }

    /// A vector of the lanes that a constant vector of `i32` picks. The lanes of `right` are
    /// numbered after those of `left`.
    #[track_caller]
    pub fn shuffle_vector(
        &mut self,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
        mask: impl Into<Operand>,
    ) -> Value {
        let ([left, right], mask) = (self.pair(left.into(), right.into()), self.value(mask));
        let ty = typing::shuffle(self.ty(left), self.ty(mask)).unwrap_or(Type::Void);
        self.compute(Op::ShuffleVector, ty, &[left, right, mask])
    }

    /// [`shuffle_vector`](Self::shuffle_vector) with a mask of these numbers.
    #[track_caller]
    pub fn shuffle(
        &mut self,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
        lanes: &[u32],
    ) -> Value {
        let ty = Type::vector(Type::I32, lanes.len() as u32);
        let mask = Constant::aggregate(ty, lanes.iter().map(|&it| self.module.constants.add(it)));
        self.shuffle_vector(left, right, mask)
    }

    /// A vector of type `ty` with `element` in every lane.
    #[track_caller]
    pub fn splat(&mut self, ty: impl Into<Type>, element: impl Into<Operand>) -> Value {
        let (ty, element) = (ty.into(), element.into());
        let blank = self.value(Constant::poison(&ty));
        let modifiers = self.set_modifiers_aside();
        let one = self.insert_element(blank, element, 0);
        self.state.modifiers = modifiers;
        self.shuffle_vector(one, blank, Constant::zero(ty.with_scalar(Type::I32)))
    }

    /// The member of a struct or an array that a path of indices leads to.
    #[track_caller]
    pub fn extract_value(&mut self, aggregate: impl Into<Operand>, path: &[u32]) -> Value {
        let aggregate = self.value(aggregate);
        let ty = self.member_type(aggregate, path).unwrap_or(Type::Void);
        self.compute(Op::ExtractValue(path.into()), ty, &[aggregate])
    }

    /// A struct or an array with one member replaced.
    #[track_caller]
    pub fn insert_value(
        &mut self,
        aggregate: impl Into<Operand>,
        member: impl Into<Operand>,
        path: &[u32],
    ) -> Value {
        let aggregate = self.value(aggregate);
        let member = self.value_as(member.into(), |b| b.member_type(aggregate, path));
        self.like_first(Op::InsertValue(path.into()), &[aggregate, member])
    }

    fn member_type(&self, aggregate: Value, path: &[u32]) -> Option<Type> {
        self.module.structs.nested_member(self.ty(aggregate), path).cloned()
    }
}
