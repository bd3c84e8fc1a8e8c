#pragma once

#include <map>

#include <floe/participant.hpp>

#include "journal.hpp"
#include "ledger.hpp"
#include "must.hpp"
#include "options.hpp"

namespace gateway {

/// The local side that all flows share: the domain, and a view of who is in it.
class Host {
public:
    Host(const Options& settings, Journal& output);

    const Options& options;
    Journal& journal;
    floe::Participant participant;
    Ledger ledger;
    floe::WaitSet waits;

    /// Refreshes the view if an endpoint of a named topic has come or gone.
    void follow();
    /// Ends all references into the view, and raises `version`.
    void refresh();
    std::uint64_t version() const { return version_; }
    const std::vector<floe::TopicInfo>& topics() const { return view_.topics; }
    /// An empty one if the topic has no endpoint.
    const floe::TopicInfo& topic(const std::string& name) const;

    /// A gateway's publishers are stand-ins, which are never forwarded.
    bool is_gateway(floe::Id id) const;
    /// The pools of a segment. No name means the one that stand-ins use.
    const std::vector<floe::PoolInfo>& pools(const std::string& segment) const;

    /// A place for one more stand-in, or null: the network gets only a share of the domain's table.
    std::shared_ptr<void> reserve_stand_in();
    /// Cuts `history` to half of the pool, and further if the histories of all stand-ins would
    /// leave no chunk to loan. The rest stays reserved while the result lives.
    std::shared_ptr<void> reserve_history(const floe::PoolInfo& pool, std::uint32_t& history);

private:
    floe::Discovery discovery_;
    floe::Snapshot view_;
    std::uint64_t version_ = 0;
    std::uint32_t stand_ins_ = 0;
    std::map<std::uint64_t, std::uint64_t> histories_;  ///< Of stand-ins, by their pool's size.
};

/// The pool that samples of a type of fixed size come from, or null.
const floe::PoolInfo* pool_for(const std::vector<floe::PoolInfo>& pools,
                               const floe::SampleType& type);

}  // namespace gateway
